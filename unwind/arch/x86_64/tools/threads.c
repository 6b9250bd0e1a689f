/* A thread's registers, as ptrace and core files give them. */
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <sys/user.h>

#include "unwind/arch/tools.h"

enum { KERNEL_ERESTARTNOHAND = 514 };

bool read_thread_registers(const struct register_sets *sets, uncoil_thread *thread) {
  struct user_regs_struct saved;
  if (!sets->read(sets->data, NT_PRSTATUS, &saved, sizeof saved))
    return false;
  thread->registers =
      (uncoil_registers){.value = {saved.rax, saved.rdx, saved.rcx, saved.rbx, saved.rsi, saved.rdi,
                                   saved.rbp, saved.rsp, saved.r8, saved.r9, saved.r10, saved.r11,
                                   saved.r12, saved.r13, saved.r14, saved.r15, saved.rip}};
  thread->thread_pointer = saved.fs_base;
  return true;
}

bool read_call_failed_by_stop(const struct register_sets *sets, struct failed_call *call) {
  struct user_regs_struct saved;
  if (!sets->read(sets->data, NT_PRSTATUS, &saved, sizeof saved) || saved.rax != (uint64_t)-EINTR)
    return false;
  *call = (struct failed_call){saved.orig_rax == SYS_epoll_wait ? SYS_epoll_pwait : saved.orig_rax,
                               {saved.rdi, saved.rsi, saved.rdx, saved.r10, saved.r8, saved.r9}};
  return true;
}

void restart_failed_call(int thread_id) {
  ptrace(PTRACE_POKEUSER, thread_id, offsetof(struct user_regs_struct, rax),
         (long)-KERNEL_ERESTARTNOHAND);
}
