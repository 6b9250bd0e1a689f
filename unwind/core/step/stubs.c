#include "unwind/core/step/stubs.h"

/* glibc's clone and clone3 have no FDE from the system call to the `ret`, since parent and child
   both run it: syscall; test %rax, %rax; jl error; jz child; ret. Gives the offset from the call. */
static bool is_in_clone(const struct memory *memory, uint64_t ip, uint64_t *offset) {
  static const uint8_t instruction_starts[] = {0, 2, 5, 7, 9};
  for (size_t i = 0; i < COUNT_OF(instruction_starts); i++) {
    *offset = instruction_starts[i];
    if (CODE_IS(memory, ip - *offset, SYSCALL "\x48\x85\xc0\x7c") &&
        CODE_IS(memory, ip - *offset + 7, "\x74\x01\xc3"))
      return true;
  }
  return false;
}

static uncoil_status caller_of_clone(const uncoil_registers *frame, const struct memory *code,
                                     const struct memory *stack, struct caller *caller) {
  uint64_t offset;
  if (frame->interrupted == 0 || !is_in_clone(code, frame->value[UNCOIL_RIP], &offset))
    return UNCOIL_NO_TABLE;
  if (offset == 0 || !register_is_known(frame, UNCOIL_RAX) || frame->value[UNCOIL_RAX] != 0)
    return caller_by_stack_top(frame, 0, stack, caller);
  *caller = (struct caller){.registers.known = POSITION_REGISTERS}; /* The new thread's first. */
  return UNCOIL_OK;
}

uncoil_status caller_of_stub(const uncoil_registers *frame, const struct program_code *code,
                             const struct memory *stack, struct caller *caller) {
  caller->cfa = 0;
  uncoil_status status = caller_of_signal_trampoline(frame, &code->memory, stack, caller);
  if (status == UNCOIL_NO_TABLE)
    status = caller_of_clone(frame, &code->memory, stack, caller);
  return status == UNCOIL_NO_TABLE ? caller_of_jump(frame, code, stack, caller) : status;
}
