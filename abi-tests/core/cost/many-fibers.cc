// A warm throw makes no system call on a thread that has hundreds of fibers.
//
// REQUIRES: strace
// RUN: %cxx -O2 %s -o %t && %unwound strace -o %t.log -E LD_PRELOAD=%dropin %t
// RUN: FileCheck %s < %t.log
// CHECK:      write(-1, "begin"
// CHECK-NOT:  futex
// CHECK:      write(-1, "end"
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

constexpr int kFibers = 200;
constexpr size_t kPage = 4096, kStack = 16 * kPage;
static ucontext_t scheduler, fibers[kFibers];
static int running, caught;

__attribute__((noinline)) static void throw_across_a_page() {
  volatile char frame[kPage + 1000];
  frame[0] = 1;
  throw int{frame[0]};
}

static void fiber() {
  for (;;) {
    try {
      throw_across_a_page();
    } catch (int one) {
      caught += one;
    }
    swapcontext(&fibers[running], &scheduler);
  }
}

static void run_each() {
  for (running = 0; running < kFibers; running++)
    swapcontext(&scheduler, &fibers[running]);
}

int main() {
  // Within one aligned block no two stacks have the same hash, wherever the kernel puts it.
  constexpr size_t kBlock = 32 << 20;
  static_assert(kFibers * (kPage + kStack) <= kBlock, "each stack has a guard page");
  char *stack =
      static_cast<char *>(mmap(nullptr, 2 * kBlock, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  stack += -reinterpret_cast<size_t>(stack) % kBlock;
  for (ucontext_t &context : fibers) {
    mprotect(stack + kPage, kStack, PROT_READ | PROT_WRITE);
    getcontext(&context);
    context.uc_stack = {stack + kPage, 0, kStack};
    makecontext(&context, fiber, 0);
    stack += kPage + kStack;
  }
  run_each();
  write(-1, "begin", 5);
  run_each();
  write(-1, "end", 3);
  return caught != 2 * kFibers;
}
