#include "unwind/core/step/stubs.h"

bool is_trampoline_after_function(const struct fde *fde, const uncoil_registers *frame,
                                  const struct memory *code) {
  const uint64_t pc = frame->value[UNCOIL_PC];
  return pc == fde->end && !follows_direct_call(code, pc) && is_signal_trampoline(code, pc);
}

void registers_in_ucontext(uint64_t ucontext, uncoil_registers *registers, uint64_t *saved_at) {
  FOR_EACH_REGISTER (number)
    registers->value[number] = load_word(place_in_ucontext(ucontext, number));
  if (saved_at != NULL)
    FOR_EACH_REGISTER (number)
      saved_at[number] = place_in_ucontext(ucontext, number);
  registers->known = ALL_REGISTERS;
  registers->interrupted = 1;
}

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
static uncoil_status caller_of_jump(const uncoil_registers *frame, const struct program_code *code,
                                    const struct memory *stack, struct caller *caller) {
  enum { MAX_INSTRUCTIONS = 20 }; /* Two PLTs and the lazy resolver take about a dozen. */
  if (frame->interrupted == 0)
    return UNCOIL_NO_TABLE; /* Stubs make no calls. */
  uncoil_registers ahead = *frame;
  struct fde fde;
  int count = 0;
  do
    if (count++ == MAX_INSTRUCTIONS || !run_stub_instruction(&code->memory, &ahead))
      return UNCOIL_NO_TABLE;
  while (code->find_fde(code, ahead.value[UNCOIL_PC], &fde) != UNCOIL_OK);
  /* In the middle of a function there may be cleanups, which a throw from here would not run. */
  if (fde.lsda != 0 && ahead.value[UNCOIL_PC] != fde.start)
    return UNCOIL_NO_TABLE;
  const uncoil_status status = caller_by_table(&fde, &ahead, stack, caller);
  /* A push and a jump can stand for a call, and then the return address is yet to be stored. */
  const bool used_a_push = caller->return_slot >= ahead.value[UNCOIL_SP] &&
                           caller->return_slot < frame->value[UNCOIL_SP];
  if (status == UNCOIL_OK && !used_a_push)
    return UNCOIL_OK;
  caller->cfa = 0;
  return UNCOIL_NO_TABLE;
}

uncoil_status caller_of_stub(const uncoil_registers *frame, const struct program_code *code,
                             const struct memory *stack, struct caller *caller) {
  if (is_in_signal_trampoline(frame, &code->memory))
    return caller_of_signal(frame, stack, caller, NULL);
  caller->cfa = 0;
  const uncoil_status status = caller_of_known_code(frame, &code->memory, stack, caller);
  return status == UNCOIL_NO_TABLE ? caller_of_jump(frame, code, stack, caller) : status;
}
