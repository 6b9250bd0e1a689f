#include "unwind/trace/guess.h"

#include "unwind/core/dwarf/rules.h"
#include "unwind/libc/libc.h"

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

/* On some CPUs a frame pointer does not show where its frame ends, but the caller's own does, if that
   has a table. Failing that, the caller is the last frame. */
static NOINLINE void find_frames_end(struct program *program, struct caller *caller) {
  uncoil_registers *frame = &caller->registers;
  struct fde fde;
  struct rules rules;
  if (program->find_fde(program, frame, &fde) != UNCOIL_OK ||
      dwarf_find_rules(&fde, lookup_address(frame), &rules) != UNCOIL_OK ||
      rules.kind[rules.return_column] == RULE_UNDEFINED ||
      (rules.cfa_expression == 0 && rules.cfa_register != UNCOIL_SP))
    return;
  const bool saves_fp = rules.cfa_expression == 0 && rules.kind[UNCOIL_FP] == RULE_OFFSET;
  const uint64_t sp =
      saves_fp ? frame->value[UNCOIL_FP] - rules.operand[UNCOIL_FP] - rules.cfa_offset : 0;
  if (saves_fp && may_be_frame_pointer(frame->value[UNCOIL_SP], sp))
    frame->value[UNCOIL_SP] = caller->cfa = sp;
  else
    frame->known = REGISTER_BIT(UNCOIL_PC);
}

uncoil_status guess_caller(struct program *program, const uncoil_registers *frame,
                           const struct memory *stack, struct caller *caller) {
  const struct memory *code = &program->code;
  caller->cfa = 0;
  if (starts_stack(code, frame->value[UNCOIL_PC]))
    return UNCOIL_END_OF_STACK;
  const uncoil_status frameless =
      frame->interrupted != 0 ? caller_of_frameless(frame, code, stack, caller) : UNCOIL_NO_TABLE;
  const bool found = frameless == UNCOIL_NO_TABLE ? follow_frame_pointer(frame, stack, caller)
                                                  : frameless == UNCOIL_OK;
  if (!found || !is_plausible(&caller->registers, code, stack)) {
    caller->cfa = 0;
    return UNCOIL_NO_TABLE;
  }
  if (!FRAME_LINK_IS_AT_TOP && caller->found_by == UNCOIL_FOUND_BY_FRAME_POINTER)
    find_frames_end(program, caller);
  return UNCOIL_OK;
}

uncoil_status guess_local_caller(const uncoil_registers *frame, const struct memory *stack,
                                 struct caller *caller) {
  struct local_program local;
  const uncoil_status status = guess_in_libc(frame, stack, caller);
  if (status == UNCOIL_END_OF_STACK)
    caller->cfa = 0;
  return status != UNCOIL_NO_TABLE
             ? status
             : guess_caller(local_program(&local, &(struct open_module){0}), frame, stack, caller);
}
