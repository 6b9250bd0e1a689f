#include "unwind/trace/guess.h"

#include "unwind/arch/code.h"
#include "unwind/core/dwarf/rules.h"
#include "unwind/core/modules/module.h"
#include "unwind/core/site/lookup.h"
#include "unwind/libc/libc.h"
#include "unwind/trace/past_guesses.h"

/* How many further links must hold to vouch for a return address, if none of them follows a call. */
enum { VOUCHING_LINKS = 3 };

static bool read_link(const struct memory *stack, uint64_t sp, uint64_t fp,
                      struct frame_link *link) {
  return may_be_frame_pointer(sp, fp) && memory_read_word(stack, fp, &link->fp) &&
         memory_read_word(stack, fp + sizeof link->fp, &link->return_address);
}

static bool follow_frame_pointer(const uncoil_registers *frame, const struct memory *stack,
                                 struct caller *caller) {
  const uint64_t fp = frame->value[UNCOIL_FP];
  struct frame_link link;
  if (!register_is_known(frame, UNCOIL_FP) || !read_link(stack, frame->value[UNCOIL_SP], fp, &link))
    return false;
  *caller = (struct caller){.registers.known = POSITION_REGISTERS | REGISTER_BIT(UNCOIL_FP),
                            .cfa = fp + sizeof link,
                            .return_slot = fp + sizeof link.fp,
                            .found_by = UNCOIL_FOUND_BY_FRAME_POINTER};
  caller->registers.value[UNCOIL_SP] = caller->cfa;
  caller->registers.value[UNCOIL_FP] = link.fp;
  caller->registers.value[UNCOIL_PC] = link.return_address;
  return true;
}

/* The frame pointer there is 0, or is inherited from whoever made the fiber and would lead into that stack. */
static bool starts_stack(const struct memory *code, uint64_t address) {
  return code_starts_fiber(code, address) || code_starts_goroutine(code, address);
}

/* Interpreters and deoptimisers push return addresses that follow no call. Any pointer to a
   function looks the same, so such an address counts only if the chain holds beyond it. */
static bool is_plausible(const uncoil_registers *caller, const struct memory *code,
                         const struct memory *stack) {
  struct frame_link link = {caller->value[UNCOIL_FP], caller->value[UNCOIL_PC]};
  uint64_t sp = caller->value[UNCOIL_SP];
  for (int count = 0;; count++) {
    const uint64_t address = link.return_address, fp = link.fp;
    const enum precursor precursor = precursor_of(code, address);
    if (precursor == PRECURSOR_CALL || is_signal_trampoline(code, address) ||
        starts_stack(code, address))
      return true;
    /* A frame that is returned to has its frame pointer already. */
    if (precursor == PRECURSOR_OTHER || code_is_prologue(code, address))
      return false;
    if (count == VOUCHING_LINKS)
      return true;
    if (!read_link(stack, sp, fp, &link))
      return false;
    sp = fp + sizeof link;
  }
}

uncoil_status guess_caller(const uncoil_registers *frame, bool may_read_code,
                           const struct memory *code, const struct memory *stack,
                           struct caller *caller) {
  caller->cfa = 0;
  if (starts_stack(code, frame->value[UNCOIL_PC]))
    return UNCOIL_END_OF_STACK;
  const uncoil_status by_code =
      may_read_code ? caller_by_reading_code(frame, code, stack, caller) : UNCOIL_NO_TABLE;
  if (by_code == UNCOIL_END_OF_STACK)
    caller->cfa = 0;
  if (by_code != UNCOIL_NO_TABLE)
    return by_code;
  const uncoil_status frameless =
      frame->interrupted != 0 ? caller_of_frameless(frame, code, stack, caller) : UNCOIL_NO_TABLE;
  const bool found = frameless == UNCOIL_NO_TABLE ? follow_frame_pointer(frame, stack, caller)
                                                  : frameless == UNCOIL_OK;
  if (found && is_plausible(&caller->registers, code, stack))
    return UNCOIL_OK;
  caller->cfa = 0;
  return UNCOIL_NO_TABLE;
}

/* Where libc has no tables every walk ends in such a frame, so the ends are remembered. */
static uncoil_status guess_in_libc(const uncoil_registers *frame, const struct memory *stack,
                                   struct caller *caller) {
  const uint64_t pc = frame->value[UNCOIL_PC];
  caller->cfa = 0;
  if (frame->interrupted == 0 && past_guesses_have(pc, 0))
    return UNCOIL_END_OF_STACK;
  const uncoil_status status = guess_caller(frame, true, &module_memory, stack, caller);
  if (frame->interrupted == 0 && status == UNCOIL_END_OF_STACK)
    past_guesses_add(pc, 0);
  return status;
}

void settle_guessed_caller(const struct fde *fde, struct caller *caller) {
  uncoil_registers *frame = &caller->registers;
  struct rules rules;
  if (dwarf_find_rules(fde, lookup_address(frame), &rules) != UNCOIL_OK ||
      rules.kind[rules.return_column] == RULE_UNDEFINED ||
      (rules.cfa_expression == 0 && rules.cfa_register != UNCOIL_SP))
    return;
  if (rules.cfa_expression == 0 && rules.kind[UNCOIL_FP] == RULE_OFFSET) {
    const uint64_t sp = frame->value[UNCOIL_FP] - rules.operand[UNCOIL_FP] - rules.cfa_offset;
    if (may_be_frame_pointer(frame->value[UNCOIL_SP], sp)) {
      frame->value[UNCOIL_SP] = caller->cfa = sp;
      return;
    }
  }
  frame->known = REGISTER_BIT(UNCOIL_PC);
}

void settle_guessed_local_caller(struct caller *caller) {
  struct lookup lookup;
  if (lookup_code(lookup_address(&caller->registers), &lookup) == UNCOIL_OK &&
      lookup.provider == NULL)
    settle_guessed_caller(&lookup.fde, caller);
}

uncoil_status guess_local_caller(const uncoil_registers *frame, const struct stack_reach *reach,
                                 struct caller *caller) {
  /* A guess makes many small reads, and these let them share their probes. */
  struct stack_reach code_reach = {0}, stack_reach = *reach;
  const struct memory code = reach_memory(&code_reach), stack = reach_memory(&stack_reach);
  const uncoil_status status = may_be_libc_without_tables(lookup_address(frame))
                                   ? guess_in_libc(frame, &stack, caller)
                                   : guess_caller(frame, false, &code, &stack, caller);
  if (guess_needs_settling(status, caller))
    settle_guessed_local_caller(caller);
  return status;
}
