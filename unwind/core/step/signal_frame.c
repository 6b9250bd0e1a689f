#include "unwind/core/step/signal_frame.h"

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

bool registers_from_ucontext(const struct memory *memory, uint64_t ucontext,
                             uncoil_registers *registers) {
  registers->known = ALL_REGISTERS;
  registers->interrupted = 1;
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    if (!memory_read_word(memory, place_in_ucontext(ucontext, number), &registers->value[number]))
      return false;
  return true;
}

void caller_in_ucontext(uint64_t ucontext, struct caller *caller, uint64_t *saved_at) {
  caller->cfa = caller->registers.value[UNCOIL_RSP];
  caller->return_slot = place_in_ucontext(ucontext, UNCOIL_RIP);
  caller->found_by = UNCOIL_FOUND_BY_SIGNAL_CONTEXT;
  caller->expression_steps = 0;
  for (uint32_t number = 0; saved_at != NULL && number < UNCOIL_REGISTER_COUNT; number++)
    saved_at[number] = place_in_ucontext(ucontext, number);
}

uncoil_status caller_of_signal_trampoline(const uncoil_registers *frame, const struct memory *code,
                                          const struct memory *stack, struct caller *caller) {
  if (!is_in_signal_trampoline(frame, code))
    return UNCOIL_NO_TABLE;
  /* The handler's return has left %rsp at the kernel's ucontext_t. */
  const uint64_t ucontext = frame->value[UNCOIL_RSP];
  if (!registers_from_ucontext(stack, ucontext, &caller->registers))
    return UNCOIL_UNREADABLE_MEMORY;
  caller_in_ucontext(ucontext, caller, NULL);
  return UNCOIL_OK;
}
