// pthread_exit and pthread_cancel run every destructor, and glibc's own cleanups.
//
// RUN: %each_toolchain

#include "Inputs/rounds.h"
#include "ending-threads.h"

// An asynchronous cancellation unwinds from a signal handler, at any instruction of this loop.
extern "C" void spin(volatile int *started);
asm(R"(
  .pushsection .text
spin:
  .cfi_startproc
1:
  movl $1, (%rdi)
  pause
  jmp 1b
  .cfi_endproc
  .popsection
)");

static volatile int spinning;

static void spin_until_cancelled() {
  Noisy local{"spinning"};
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, nullptr);
  spin(&spinning);
}

static void cancel_asynchronously() {
  spinning = 0;
  pthread_t thread;
  pthread_create(&thread, nullptr, thread_main, reinterpret_cast<void *>(spin_until_cancelled));
  while (!spinning)
    usleep(100);
  pthread_cancel(thread);
  pthread_join(thread, nullptr);
}

static pthread_once_t once;

static void scenario() {
  // CHECK:      ~exiting
  // CHECK-NEXT: ~outermost
  // CHECK-NEXT: exited
  run_thread(exit_thread, false);

  // CHECK-NEXT: ~waiting
  // CHECK-NEXT: ~outermost
  // CHECK-NEXT: cancelled
  run_thread(wait_to_be_cancelled, true);

  // CHECK-NEXT: ~spinning
  // CHECK-NEXT: ~outermost
  cancel_asynchronously();

  // Unless glibc's cleanup resets `once`, the second call waits for ever.
  // CHECK-NEXT: ~waiting
  // CHECK-NEXT: ~outermost
  // CHECK-NEXT: cancelled
  // CHECK-NEXT: initialised after all
  once = PTHREAD_ONCE_INIT;
  run_thread([] { pthread_once(&once, wait_to_be_cancelled); }, true);
  pthread_once(&once, [] { puts("initialised after all"); });
}

int main() {
  in_rounds(scenario);
}
