// Waits in a branch that the optimised code has never taken, so that V8 rebuilds the frames below.
function leaf(waits) {
  if (waits) {
    require("fs").writeSync(1, "ready\n");
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  }
  return 1;
}
function middle(waits) {
  let sum = 0;
  [1, 2].forEach(() => (sum += leaf(waits)));
  return sum;
}
function warm(waits) {
  return [1].map(() => middle(waits))[0];
}
function outer() {
  warm(true);
}
for (let i = 0; i < 50000; i++) warm(false);
outer();
