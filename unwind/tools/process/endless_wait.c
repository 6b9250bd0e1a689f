#include "unwind/tools/process/endless_wait.h"

#include <sys/uio.h>

#include "unwind/tools/elf/newer_numbers.h"

/* io_uring_enter(2): with IORING_ENTER_EXT_ARG, its fifth argument points to a signal mask, that
   mask's size, a first timeout in microseconds, and the address of a second. */
static bool is_endless_ring_wait(int id, const struct failed_call *call) {
  enum { HAS_RECORD = 1 << 3, TIME_IS_ABSOLUTE = 1 << 5, RECORD_IS_REGISTERED = 1 << 6 };
  if ((call->arguments[3] & HAS_RECORD) == 0)
    return true;
  struct {
    uint64_t mask;
    uint32_t mask_size, first_timeout;
    uint64_t timeout;
  } record;
  const struct iovec here = {&record, sizeof record},
                     there = {pointer_at(call->arguments[4]), sizeof record};
  return (call->arguments[3] & RECORD_IS_REGISTERED) == 0 &&
         process_vm_readv(id, &here, 1, &there, 1, 0) == sizeof record &&
         record.first_timeout == 0 &&
         (record.timeout == 0 || (call->arguments[3] & TIME_IS_ABSOLUTE) != 0);
}

bool is_endless_wait(int id, const struct failed_call *call) {
  switch (call->number) {
  case SYS_epoll_pwait:
    return (int)call->arguments[3] < 0;
  case SYS_epoll_pwait2:
  case SYS_semtimedop:
    return call->arguments[3] == 0;
  case SYS_rt_sigtimedwait:
    return call->arguments[2] == 0;
  case SYS_io_getevents:
    return call->arguments[4] == 0;
  case SYS_io_uring_enter:
    return is_endless_ring_wait(id, call);
  default:
    return call->number == SYS_semop;
  }
}
