#include "unwind/core/step/caller.h"

#include "unwind/core/dwarf/expression.h"
#include "unwind/core/dwarf/rules.h"

/* The full machine needs half a KiB, which a throw on a small signal stack may not have. */
static uncoil_status evaluate(const struct frame_view *view, uint64_t expression,
                              const uint64_t *cfa, uint64_t *result) {
  const struct simple_expression simple = dwarf_simplify(view->section, expression);
  if (!register_is_known(view->registers, simple.number))
    return dwarf_evaluate(view, expression, cfa, result);
  *result = view->registers->value[simple.number] + simple.offset;
  return !simple.is_loaded || memory_read_word(view->memory, *result, result)
             ? UNCOIL_OK
             : UNCOIL_UNREADABLE_MEMORY;
}

static uncoil_status find_cfa(const struct rules *rules, const struct frame_view *view,
                              uint64_t *cfa) {
  if (!rules->has_cfa)
    return UNCOIL_NO_RULES;
  if (rules->cfa_expression != 0)
    return evaluate(view, rules->cfa_expression, NULL, cfa);
  if (rules->cfa_register >= UNCOIL_REGISTER_COUNT)
    return UNCOIL_BAD_TABLE;
  if (!register_is_known(view->registers, rules->cfa_register))
    return UNCOIL_REGISTER_LOST;
  *cfa = view->registers->value[rules->cfa_register] + rules->cfa_offset;
  return UNCOIL_OK;
}

/* Tables go on naming the slots that an epilogue has popped, and a sample that begins at the stack
   pointer does not have them. */
static bool was_popped(const uncoil_registers *frame, uint32_t number, uint64_t slot) {
  return frame->interrupted != 0 && (REGISTER_BIT(number) & CALLEE_SAVED_REGISTERS) != 0 &&
         slot < frame->value[UNCOIL_SP] && frame->value[UNCOIL_SP] - slot <= RED_ZONE_BYTES;
}

/* UNCOIL_REGISTER_LOST ends the walk only for the return address and the stack pointer. */
static uncoil_status recover(const struct rules *rules, const struct frame_view *view,
                             uint32_t number, struct caller *caller, uint64_t *slot_found) {
  const enum rule_kind kind = rules->kind[number];
  const uint64_t operand = rules->operand[number];
  uint64_t value = caller->cfa;
  if (kind == RULE_OFFSET || kind == RULE_VAL_OFFSET) {
    value += operand;
  } else if (kind == RULE_EXPRESSION || kind == RULE_VAL_EXPRESSION) {
    const uncoil_status status = evaluate(view, operand, &caller->cfa, &value);
    if (status != UNCOIL_OK)
      return status;
  } else if (kind == RULE_REGISTER || number != UNCOIL_SP) {
    const uint64_t source = kind == RULE_REGISTER ? operand : number;
    if (kind == RULE_UNDEFINED || !register_is_known(view->registers, source))
      return UNCOIL_REGISTER_LOST;
    value = view->registers->value[source];
  }
  if (kind == RULE_OFFSET || kind == RULE_EXPRESSION) {
    if (number == rules->return_column)
      caller->return_slot = value;
    const uint64_t slot = value;
    if (!memory_read_word(view->memory, slot, &value)) {
      if (!was_popped(view->registers, number, slot))
        return UNCOIL_UNREADABLE_MEMORY;
      /* Or else it was saved in the red zone, which is rare. Only FP is worth that risk. */
      if (number != UNCOIL_FP || !register_is_known(view->registers, number))
        return UNCOIL_REGISTER_LOST;
      value = view->registers->value[number];
    } else {
      *slot_found = slot;
    }
  }
  caller->registers.value[number] = value;
  caller->registers.known |= REGISTER_BIT(number);
  return UNCOIL_OK;
}

/* In a function that realigns its stack, GCC says that FP is saved where FP points, and the
   other registers near it. It goes on saying so after the epilogue has restored them all, which
   shows in an FP that has left the frame. */
static void drop_stale_rules(struct rules *rules, const struct frame_view *view, uint64_t cfa) {
  const uint64_t *value = view->registers->value;
  uint64_t slot;
  if (rules->cfa_expression != 0 || rules->kind[UNCOIL_FP] != RULE_EXPRESSION ||
      value[UNCOIL_FP] - value[UNCOIL_SP] < cfa - value[UNCOIL_SP] ||
      evaluate(view, rules->operand[UNCOIL_FP], &cfa, &slot) != UNCOIL_OK ||
      slot != value[UNCOIL_FP])
    return;
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    if ((REGISTER_BIT(number) & CALLEE_SAVED_REGISTERS) != 0 &&
        rules->kind[number] == RULE_EXPRESSION)
      rules->kind[number] = RULE_SAME_VALUE;
}

/* A bit for each register whose rule does more than leave it alone. */
static register_set changed_registers(const struct rules *rules) {
  register_set changed = REGISTER_BIT(UNCOIL_SP) | REGISTER_BIT(rules->return_column);
  for (register_set rest = rules->mentioned; rest != 0; rest &= rest - 1)
    changed |= rules->kind[first_register(rest)] != RULE_NONE ? rest & -rest : 0;
  return changed;
}

/* Registers that were moved to others take those ones' places, before any place changes. */
static NOINLINE void move_slots(const struct rules *rules, register_set changed,
                                uint64_t *saved_at) {
  uint64_t after[UNCOIL_REGISTER_COUNT];
  for (register_set rest = changed; rest != 0; rest &= rest - 1) {
    const uint32_t number = first_register(rest);
    const uint8_t kind = rules->kind[number];
    const uint64_t source = kind == RULE_REGISTER                          ? rules->operand[number]
                            : kind == RULE_NONE || kind == RULE_SAME_VALUE ? number
                                                                           : UNCOIL_SP;
    after[number] =
        source < UNCOIL_REGISTER_COUNT && (REGISTER_BIT(source) & POSITION_REGISTERS) == 0
            ? saved_at[source]
            : 0;
  }
  for (register_set rest = changed; rest != 0; rest &= rest - 1)
    saved_at[first_register(rest)] = after[first_register(rest)];
}

static uncoil_status strip_signature(const struct fde *fde, const struct rules *rules,
                                     const struct frame_view *view, struct caller *caller) {
  uint64_t state = rules->sign_state;
  const uncoil_status status = state == 1 ? UNCOIL_OK : evaluate(view, state, &caller->cfa, &state);
  if (status == UNCOIL_OK && (state & 1) != 0) {
    caller->registers.value[UNCOIL_PC] = without_signature(caller->registers.value[UNCOIL_PC]);
    caller->was_signed = true;
    caller->signed_register = rules->return_column;
    caller->marks = fde->marks;
  }
  return status;
}

uncoil_status caller_by_table(const struct fde *fde, const uncoil_registers *frame,
                              const struct memory *memory, struct caller *caller,
                              uint64_t *saved_at) {
  *caller = (struct caller){.registers.interrupted = fde->is_signal_frame,
                            .found_by = fde->is_signal_frame ? UNCOIL_FOUND_BY_SIGNAL_CONTEXT
                                                             : UNCOIL_FOUND_BY_TABLE};
  struct rules rules;
  uncoil_status status = dwarf_find_rules(fde, lookup_address(frame), &rules);
  if (status != UNCOIL_OK)
    return status;
  const struct frame_view view = {&fde->section, frame, memory, &caller->operations};
  uint64_t cfa = 0;
  status = find_cfa(&rules, &view, &cfa);
  caller->cfa = status == UNCOIL_OK ? cfa : 0;
  if (rules.kind[rules.return_column] == RULE_UNDEFINED) {
    caller->registers.value[UNCOIL_SP] = caller->cfa;
    caller->registers.known = POSITION_REGISTERS;
    return UNCOIL_OK;
  }
  if (status != UNCOIL_OK)
    return status;
  if (rules.return_column == UNCOIL_PC && rules.kind[UNCOIL_PC] == RULE_NONE)
    return UNCOIL_NO_RULES;
  if (frame->interrupted != 0)
    drop_stale_rules(&rules, &view, cfa);
  const register_set changed = changed_registers(&rules);
  if (saved_at != NULL)
    move_slots(&rules, changed, saved_at);

  __builtin_memcpy(caller->registers.value, frame->value, sizeof frame->value);
  caller->registers.known = frame->known & ~changed;
  /* By the calling convention a scratch register with no rule is lost. But hand-written code keeps
     its CFA in one across local calls, and libgcc lets it. */
  caller->carried = caller->registers.known & SCRATCH_REGISTERS;
  for (register_set rest = changed; rest != 0; rest &= rest - 1) {
    const uint32_t number = first_register(rest);
    caller->registers.value[number] = 0;
    uint64_t unwanted;
    status = recover(&rules, &view, number, caller, saved_at ? &saved_at[number] : &unwanted);
    const bool is_vital = number == UNCOIL_SP || number == rules.return_column;
    if (status != UNCOIL_OK && (status != UNCOIL_REGISTER_LOST || is_vital))
      return status;
  }
  caller->registers.value[UNCOIL_PC] = caller->registers.value[rules.return_column];
  caller->registers.known |= REGISTER_BIT(UNCOIL_PC);
  if (saved_at != NULL)
    saved_at[UNCOIL_PC] = saved_at[rules.return_column];
  return rules_sign_state(&rules) == 0 ? UNCOIL_OK : strip_signature(fde, &rules, &view, caller);
}

/* A regular step reads its return address from the stack that it leaves behind, so there can only
   be so many. Among the others, Brent's method finds a circle within a few laps. */
uncoil_status progress_check(struct progress_guard *guard, const uncoil_registers *frame,
                             const struct caller *caller) {
  const uint64_t old_sp = frame->value[UNCOIL_SP];
  const uint64_t sp = caller->registers.value[UNCOIL_SP];
  const uint64_t pc = caller->registers.value[UNCOIL_PC];
  if (caller->operations > MAX_OPERATIONS_IN_WALK - guard->operations)
    return UNCOIL_BAD_EXPRESSION;
  guard->operations += caller->operations;
  if (pc == 0 || (caller->return_slot >= old_sp && caller->return_slot < sp))
    return UNCOIL_OK;
  const bool returns_to_itself =
      caller->found_by == UNCOIL_FOUND_BY_TABLE && caller->return_slot == 0;
  if (pc == frame->value[UNCOIL_PC] && (sp == old_sp || returns_to_itself))
    return UNCOIL_NO_PROGRESS;
  if ((guard->irregular_steps != 0 && sp == guard->sp && pc == guard->pc) ||
      ++guard->irregular_steps > MAX_IRREGULAR_STEPS)
    return UNCOIL_NO_PROGRESS;
  if ((guard->irregular_steps & (guard->irregular_steps - 1)) == 0) {
    guard->sp = sp;
    guard->pc = pc;
  }
  return UNCOIL_OK;
}
