// What lay on the stack before the unwinder ran changes nothing, on the plain route through a
// signal trampoline that has no table.
//
// RUN: %cxx -O2 %s -o %t && %preloaded %t | FileCheck %s
// CHECK:      junk 0: [[#FRAMES:]] frames to the end, caught
// CHECK-NEXT: junk 0x55: [[#FRAMES]] frames to the end, caught
// CHECK-NEXT: junk 0xaa: [[#FRAMES]] frames to the end, caught
// CHECK-NEXT: junk 0xff: [[#FRAMES]] frames to the end, caught
#include <csignal>
#include <cstdio>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

extern "C" void restorer();
asm(".pushsection .text; nop; restorer: mov $15, %rax; syscall; .popsection");

static int junk;

__attribute__((noinline)) static void leave_junk() {
  volatile char bytes[8192];
  for (volatile char &byte : bytes)
    byte = static_cast<char>(junk);
}

static _Unwind_Reason_Code count(_Unwind_Context *, void *frames) {
  ++*static_cast<int *>(frames);
  return _URC_NO_REASON;
}

static void handle(int) {
  int frames = 0;
  leave_junk();
  const bool is_whole = _Unwind_Backtrace(count, &frames) == _URC_END_OF_STACK;
  std::printf("junk %#x: %d frames to %s, ", junk, frames, is_whole ? "the end" : "an error");
  leave_junk();
  throw 1;
}

int main() {
  constexpr unsigned long kHasRestorer = 0x04000000;
  const struct {
    void (*handler)(int) = handle;
    unsigned long flags = kHasRestorer | SA_NODEFER;
    void (*trampoline)() = restorer;
    unsigned long mask = 0;
  } action;
  syscall(SYS_rt_sigaction, SIGUSR1, &action, nullptr, sizeof action.mask);
  int (*volatile may_throw)(int) = raise;
  for (junk = 0; junk <= 0xff; junk += 0x55) {
    try {
      may_throw(SIGUSR1);
    } catch (int) {
      std::printf("caught\n");
    }
  }
}
