// A wait in io_uring_enter with no timeout goes on after the stop. One with a timeout returns, since
// restarting it would lengthen it. The ring's own thread is the kernel's, and has no frames.
//
// REQUIRES: io-uring
// RUN: %cc -O1 %s -o %t
// RUN: for wait in plain record polled; do \
// RUN:   %running %t $wait -- '%uncoil stack $PID && %uncoil stack $PID' >%t.$wait || exit; \
// RUN:   FileCheck %s --implicit-check-not=interrupted_wait <%t.$wait || exit; \
// RUN: done
// CHECK: main+
// RUN: FileCheck %s --check-prefix=POLLED <%t.polled
// POLLED:      Thread {{[0-9]+}} (iou-sqp-
// POLLED-NEXT: (the thread runs only in the kernel)
//
// RUN: %running %t timed -- '%uncoil stack $PID' | FileCheck %s
// RUN: %running %t timed -- 'until %uncoil stack $PID | grep interrupted_wait; do :; done'
#include <errno.h>
#include <linux/io_uring.h>
#include <string.h>
#include <sys/syscall.h>

#include "Inputs/park.h"

static FRAME void interrupted_wait(void) {
  park();
}

int main(int argc, char **argv) {
  const char *mode = argv[argc - 1];
  struct io_uring_params parameters = {
      .flags = strcmp(mode, "polled") == 0 ? IORING_SETUP_SQPOLL : 0, .sq_thread_idle = 1};
  const long ring = syscall(SYS_io_uring_setup, 4, &parameters);
  const struct __kernel_timespec hour = {.tv_sec = 3600};
  const struct io_uring_getevents_arg record = {.ts = strcmp(mode, "timed") == 0 ? (long)&hour : 0};
  if (ring < 0 || write(STDOUT_FILENO, "ready\n", 6) != 6)
    return 1;
  if (strcmp(mode, "plain") == 0)
    syscall(SYS_io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS, NULL, 0L);
  else
    syscall(SYS_io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG, &record,
            sizeof record);
  if (errno == EINTR && record.ts != 0)
    interrupted_wait();
  return 1;
}
