// A setting that uncoil does not understand is reported once and ignored.
// RUN: %cxx %s -o %t
// RUN: env LD_PRELOAD=%dropin UNCOIL_LOG=yes UNCOIL_CACHE=0 UNCOIL_STATS=2 %t 2>&1 | \
// RUN:   FileCheck %s --implicit-check-not=uncoil:
// CHECK-DAG: uncoil: ignoring UNCOIL_LOG=yes: expected 0 or 1
// CHECK-DAG: uncoil: ignoring UNCOIL_CACHE=0: expected on or off
// CHECK-DAG: uncoil: ignoring UNCOIL_STATS=2: expected 0 or 1

// The defaults can be spelt out, and an empty value is no value.
// RUN: env LD_PRELOAD=%dropin UNCOIL_LOG=0 UNCOIL_CACHE=on UNCOIL_STATS= %t 2>&1 | not grep ""

// A message that is too long is cut, and stays one line.
// RUN: env LD_PRELOAD=%dropin UNCOIL_LOG="$(seq 2000)" %t 2>&1 | wc -l | grep -x 1

int main() {
  try {
    throw 0;
  } catch (int status) {
    return status;
  }
}
