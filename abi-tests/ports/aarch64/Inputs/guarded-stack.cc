// Throws with the guarded control stack on. Every later return shows that the right entries were popped.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <sys/syscall.h>

static int cleanups;
struct Guard {
  ~Guard() {
    cleanups++;
  }
};

static __attribute__((noinline)) void descend(int depth, volatile int *pointer) {
  const Guard guard;
  if (depth != 0)
    descend(depth - 1, pointer);
  else
    throw *pointer;
}

static __attribute__((noinline)) int catch_from(int depth, volatile int *pointer) {
  try {
    descend(depth, pointer);
  } catch (int value) {
    return value;
  }
  return 0;
}

static __attribute__((noinline)) void return_elsewhere() {
  __asm__ volatile("adr x30, 1f; ret; 1:" ::: "x30");
}

int main() {
  // Inline, since the function that switches it on cannot return.
  enum { SET_SHADOW_STACK_STATUS = 75 };
  register long x0 __asm__("x0") = SET_SHADOW_STACK_STATUS;
  register long x8 __asm__("x8") = SYS_prctl;
  __asm__ volatile("mov x1, 1; mov x2, 0; mov x3, 0; mov x4, 0; svc 0"
                   : "+r"(x0)
                   : "r"(x8)
                   : "x1", "x2", "x3", "x4", "memory");
  if (x0 != 0)
    std::abort();
  struct sigaction action = {};
  action.sa_handler = [](int) { throw 5; };
  action.sa_flags = SA_NODEFER;
  sigaction(SIGSEGV, &action, nullptr);
  int seven = 7;
  for (int round = 0; round < 2; round++) {
    const int sum = catch_from(299, &seven) + catch_from(2, nullptr);
    std::printf("caught %d, %d cleanups\n", sum, cleanups);
  }
  std::signal(SIGSEGV, [](int) {
    std::puts("enforced");
    std::exit(0);
  });
  return_elsewhere();
  std::abort();
}
