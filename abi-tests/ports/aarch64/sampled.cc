// A profiler's signal may come at any instruction: in a leaf, a prologue, a PLT stub, or a throw and
// its landing. Every sample leads back to main. qemu is made to take signals between all instructions.
//
// REQUIRES: aarch64, qemu
// RUN: for flags in -mbranch-protection={none,pac-ret+leaf+b-key}; do \
// RUN:   %cxx -O2 $flags %include %s %link -o %t && \
// RUN:   %unwound QEMU_SINGLESTEP=1 LD_BIND_NOW=1 %t | FileCheck %s || exit; \
// RUN: done
//
// So does one in a stub that is not bound yet. Beyond that, glibc's table for its resolver is wrong.
// RUN: %unwound QEMU_SINGLESTEP=1 LD_BIND_NOT=1 %t lazy | FileCheck %s
// CHECK: 0 lost

#include <csignal>
#include <cstdio>
#include <string>
#include <sys/time.h>
#include <uncoil/trace.h>
#include <unwind.h>

extern char __executable_start[], etext[];
static bool is_lazy;
static void *return_to_main;
static volatile int samples, lost;
static void *volatile lost_at;

static _Unwind_Reason_Code look_for_main(_Unwind_Context *context, void *found) {
  *static_cast<bool *>(found) |=
      _Unwind_GetIP(context) == reinterpret_cast<uintptr_t>(return_to_main);
  return _URC_NO_REASON;
}

static void arm_timer() {
  const itimerval once = {{0, 0}, {0, 50 + samples % 200}};
  setitimer(ITIMER_REAL, &once, nullptr);
}

static void on_tick(int, siginfo_t *, void *ucontext) {
  void *addresses[64];
  const int count = uncoil_backtrace_from(ucontext, addresses, 64);
  bool in_array = false, by_callback = false;
  for (int i = 0; i < count; i++)
    in_array |= addresses[i] == return_to_main;
  _Unwind_Backtrace(look_for_main, &by_callback);
  const bool counts = !is_lazy || (addresses[0] >= __executable_start && addresses[0] < etext);
  if (counts && (!in_array || !by_callback)) {
    lost = lost + 1;
    lost_at = addresses[0];
  }
  samples = samples + 1;
  arm_timer();
}

static __attribute__((noinline)) void descend(int depth) {
  const std::string text(40, 'x');
  if (depth == 0)
    throw 1;
  descend(depth - 1);
}

static __attribute__((noinline)) void work(int goal) {
  return_to_main = __builtin_return_address(0);
  if (goal != 0)
    arm_timer();
  do {
    try {
      descend(3);
    } catch (int) {
    }
  } while (samples < goal);
  std::signal(SIGALRM, SIG_IGN);
}

int main(int argc, char **) {
  is_lazy = argc > 1;
  work(0);
  struct sigaction action = {};
  action.sa_sigaction = on_tick;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGALRM, &action, nullptr);
  work(3000);
  std::printf("%d lost %p\n", lost, lost_at);
}
