#include "unwind/core/step/program.h"

uncoil_status caller_of_signal(const uncoil_registers *frame, const struct memory *stack,
                               struct caller *caller, uint64_t *saved_at) {
  const uint64_t ucontext = ucontext_at(frame->value[UNCOIL_SP]);
  *caller = (struct caller){.registers = {.known = ALL_REGISTERS, .interrupted = 1},
                            .return_slot = place_in_ucontext(ucontext, UNCOIL_PC),
                            .found_by = UNCOIL_FOUND_BY_SIGNAL_CONTEXT,
                            .is_in_ucontext = true};
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++) {
    const uint64_t place = place_in_ucontext(ucontext, number);
    if (!memory_read_word(stack, place, &caller->registers.value[number]))
      return UNCOIL_UNREADABLE_MEMORY;
    if (saved_at != NULL)
      saved_at[number] = place;
  }
  caller->cfa = caller->registers.value[UNCOIL_SP];
  return UNCOIL_OK;
}

/* A PLT that its linker did not describe, a thunk, or the end of a hook's trampoline. Such code looks
   alike whatever it has pushed before. So it is run, on a copy of the registers, until it reaches
   code that has a table, and the frame is unwound from there. */
static NOINLINE uncoil_status caller_of_jump(struct program *program, const uncoil_registers *frame,
                                             const struct memory *stack, struct caller *caller) {
  enum { MAX_INSTRUCTIONS = 20 }; /* Two PLTs and the lazy resolver take about a dozen. */
  if (frame->interrupted == 0)
    return UNCOIL_NO_TABLE; /* Stubs make no calls. */
  uncoil_registers ahead = *frame;
  struct fde fde;
  int count = 0;
  do
    if (count++ == MAX_INSTRUCTIONS || !run_stub_instruction(&program->code, &ahead))
      return UNCOIL_NO_TABLE;
  while (program->find_fde(program, &ahead, &fde) != UNCOIL_OK);
  /* In the middle of a function there may be cleanups, which a throw from here would not run. */
  if (fde.lsda != 0 && ahead.value[UNCOIL_PC] != fde.start)
    return UNCOIL_NO_TABLE;
  const uncoil_status status = caller_by_table(&fde, &ahead, stack, caller, NULL);
  /* A push and a jump can stand for a call, and then the return address is yet to be stored. */
  const bool used_a_push = caller->return_slot >= ahead.value[UNCOIL_SP] &&
                           caller->return_slot < frame->value[UNCOIL_SP];
  if (status == UNCOIL_OK && !used_a_push)
    return UNCOIL_OK;
  caller->cfa = 0;
  return UNCOIL_NO_TABLE;
}

uncoil_status caller_of_stub(struct program *program, const uncoil_registers *frame,
                             const struct memory *stack, struct caller *caller) {
  if (is_in_signal_trampoline(frame, &program->code))
    return caller_of_signal(frame, stack, caller, NULL);
  caller->cfa = 0;
  const uncoil_status status = caller_of_known_code(frame, &program->code, stack, caller);
  return status == UNCOIL_NO_TABLE ? caller_of_jump(program, frame, stack, caller) : status;
}

uncoil_status caller_by_provider(struct program *program, const uncoil_registers *frame,
                                 const struct memory *stack, struct caller *caller) {
  *caller = (struct caller){.registers = *frame, .found_by = UNCOIL_FOUND_BY_PROVIDER};
  uncoil_registers *const registers = &caller->registers;
  registers->known &= frame->interrupted != 0 ? ALL_REGISTERS : CALL_REGISTERS;
  registers_clear_unknown(registers);
  const uncoil_status status = program->provide(program, registers, stack);
  if (status == UNCOIL_END_OF_STACK) {
    *registers = (uncoil_registers){.known = POSITION_REGISTERS};
    return UNCOIL_OK;
  }
  if (status != UNCOIL_OK && status != UNCOIL_NO_TABLE)
    return status;
  if (status != UNCOIL_OK || (registers->known & POSITION_REGISTERS) != POSITION_REGISTERS)
    return UNCOIL_PROVIDER_FAILED;
  registers->interrupted = registers->interrupted != 0;
  registers_clear_unknown(registers);
  caller->cfa = registers->value[UNCOIL_SP];
  /* Its ordinary frames should not count as switches of stack. */
  uint64_t word;
  if (memory_read_word(stack, caller->cfa - sizeof word, &word) &&
      word == registers->value[UNCOIL_PC])
    caller->return_slot = caller->cfa - sizeof word;
  return UNCOIL_OK;
}

/* Not inline, so that its FDE is off the stack while a stub is followed to another. */
static NOINLINE uncoil_status caller_by_fde(struct program *program, const uncoil_registers *frame,
                                            const struct memory *stack, struct caller *caller,
                                            uint64_t *saved_at) {
  struct fde fde;
  caller->cfa = 0;
  const uncoil_status status = program->find_fde(program, frame, &fde);
  return status == UNCOIL_OK ? caller_by_table(&fde, frame, stack, caller, saved_at) : status;
}

uncoil_status caller_in(struct program *program, const uncoil_registers *frame,
                        const struct memory *stack, struct caller *caller, uint64_t *saved_at) {
  uncoil_status status = caller_by_fde(program, frame, stack, caller, saved_at);
  if (status != UNCOIL_NO_TABLE && status != UNCOIL_PROVIDER_FAILED)
    return status;
  status = status == UNCOIL_NO_TABLE ? caller_of_stub(program, frame, stack, caller)
                                     : caller_by_provider(program, frame, stack, caller);
  if (status != UNCOIL_OK || saved_at == NULL)
    return status;
  /* Without a table, only a signal's context says where registers are saved. */
  if (caller->is_in_ucontext)
    return caller_of_signal(frame, stack, caller, saved_at);
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    if (caller->registers.value[number] != frame->value[number])
      saved_at[number] = 0;
  saved_at[UNCOIL_PC] = caller->return_slot;
  return UNCOIL_OK;
}
