#include "unwind/tools/process/endless_wait.h"

#include <sys/uio.h>

#include "unwind/core/base/compiler.h"
#include "unwind/libc/glibc/old_glibc.h"

/* io_uring_enter(2): with IORING_ENTER_EXT_ARG, its fifth argument points to a signal mask, that
   mask's size, a first timeout in microseconds, and the address of a second. */
static bool is_endless_ring_wait(int id, const struct user_regs_struct *saved) {
  enum { HAS_RECORD = 1 << 3, TIME_IS_ABSOLUTE = 1 << 5, RECORD_IS_REGISTERED = 1 << 6 };
  if ((saved->r10 & HAS_RECORD) == 0)
    return true;
  struct {
    uint64_t mask;
    uint32_t mask_size, first_timeout;
    uint64_t timeout;
  } record;
  const struct iovec here = {&record, sizeof record},
                     there = {pointer_at(saved->r8), sizeof record};
  return (saved->r10 & RECORD_IS_REGISTERED) == 0 &&
         process_vm_readv(id, &here, 1, &there, 1, 0) == sizeof record &&
         record.first_timeout == 0 && (record.timeout == 0 || (saved->r10 & TIME_IS_ABSOLUTE) != 0);
}

bool is_endless_wait(int id, const struct user_regs_struct *saved) {
  switch (saved->orig_rax) {
  case SYS_epoll_wait:
  case SYS_epoll_pwait:
    return (int)saved->r10 < 0;
  case SYS_epoll_pwait2:
  case SYS_semtimedop:
    return saved->r10 == 0;
  case SYS_rt_sigtimedwait:
    return saved->rdx == 0;
  case SYS_io_getevents:
    return saved->r8 == 0;
  case SYS_io_uring_enter:
    return is_endless_ring_wait(id, saved);
  default:
    return saved->orig_rax == SYS_semop;
  }
}
