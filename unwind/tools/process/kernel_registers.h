#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include "unwind/core/dwarf/frame.h"
#include "unwind/include/uncoil/inspect.h"

/* io_uring's threads belong to a process, but never run its code. */
static inline bool runs_only_in_kernel(const struct user_regs_struct *saved) {
  return saved->rip == 0 && saved->rsp == 0;
}

static inline void set_thread_registers(uncoil_thread *thread,
                                        const struct user_regs_struct *saved) {
  if (runs_only_in_kernel(saved)) {
    thread->problem = "the thread runs only in the kernel";
    thread->is_in_kernel = true;
    return;
  }
  thread->registers =
      (uncoil_registers){{saved->rax, saved->rdx, saved->rcx, saved->rbx, saved->rsi, saved->rdi,
                          saved->rbp, saved->rsp, saved->r8, saved->r9, saved->r10, saved->r11,
                          saved->r12, saved->r13, saved->r14, saved->r15, saved->rip},
                         .known = ALL_REGISTERS,
                         .interrupted = 1};
  thread->thread_pointer = saved->fs_base;
}
