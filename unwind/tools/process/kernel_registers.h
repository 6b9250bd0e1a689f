#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include "unwind/core/dwarf/frame.h"

static inline uncoil_registers registers_from_kernel(const struct user_regs_struct *saved) {
  return (uncoil_registers){{saved->rax, saved->rdx, saved->rcx, saved->rbx, saved->rsi, saved->rdi,
                             saved->rbp, saved->rsp, saved->r8, saved->r9, saved->r10, saved->r11,
                             saved->r12, saved->r13, saved->r14, saved->r15, saved->rip},
                            .known = ALL_REGISTERS,
                            .interrupted = 1};
}
