#include "unwind/core/step/signal_frame.h"

#include <ucontext.h>

#define MOV_RT_SIGRETURN_TO_RAX "\x48\xc7\xc0\x0f\x00\x00\x00"
#define MOV_RT_SIGRETURN_TO_EAX "\xb8\x0f\x00\x00\x00"

bool is_signal_trampoline(const struct memory *memory, uint64_t address) {
  return CODE_IS(memory, address, MOV_RT_SIGRETURN_TO_RAX SYSCALL) ||
         CODE_IS(memory, address, MOV_RT_SIGRETURN_TO_EAX SYSCALL);
}

bool is_trampoline_after_function(const struct fde *fde, const uncoil_registers *frame,
                                  const struct memory *memory) {
  const uint64_t ip = frame->value[UNCOIL_RIP];
  return ip == fde->end && !CODE_IS(memory, ip - 5, "\xe8") /* call */ &&
         is_signal_trampoline(memory, ip);
}

static bool is_in_signal_trampoline(const uncoil_registers *frame, const struct memory *memory) {
  const uint64_t ip = frame->value[UNCOIL_RIP];
  return is_signal_trampoline(memory, ip) ||
         (frame->interrupted != 0 && CODE_IS(memory, ip, SYSCALL) &&
          (is_signal_trampoline(memory, ip - (sizeof MOV_RT_SIGRETURN_TO_RAX - 1)) ||
           is_signal_trampoline(memory, ip - (sizeof MOV_RT_SIGRETURN_TO_EAX - 1))));
}

static uint64_t place_in_ucontext(uint64_t ucontext, uint32_t number) {
  static const uint8_t index_of_register[UNCOIL_REGISTER_COUNT] = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
      REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  return ucontext + offsetof(ucontext_t, uc_mcontext.gregs) +
         index_of_register[number] * sizeof(uint64_t);
}

bool registers_from_ucontext(const struct memory *memory, uint64_t ucontext,
                             uncoil_registers *registers) {
  registers->known = ALL_REGISTERS;
  registers->interrupted = 1;
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    if (!memory_read_word(memory, place_in_ucontext(ucontext, number), &registers->value[number]))
      return false;
  return true;
}

uncoil_status caller_of_signal_trampoline(const uncoil_registers *frame,
                                          const struct memory *memory, struct caller *caller) {
  if (!is_in_signal_trampoline(frame, memory))
    return UNCOIL_NO_TABLE;
  /* The handler's return has left %rsp at the kernel's ucontext_t. */
  const uint64_t ucontext = frame->value[UNCOIL_RSP];
  *caller = (struct caller){.return_slot = place_in_ucontext(ucontext, UNCOIL_RIP),
                            .found_by = UNCOIL_FOUND_BY_SIGNAL_CONTEXT};
  if (!registers_from_ucontext(memory, ucontext, &caller->registers))
    return UNCOIL_UNREADABLE_MEMORY;
  caller->cfa = caller->registers.value[UNCOIL_RSP];
  return UNCOIL_OK;
}
