#include "unwind/core/walk/walk.h"

#include "unwind/core/base/settings.h"
#include "unwind/core/step/stubs.h"
#include "unwind/core/walk/capture.h"
#include "unwind/core/walk/local.h"
#include "unwind/core/walk/log.h"

_Static_assert(offsetof(struct walk, registers.value) == 0, "layout.h");
_Static_assert(offsetof(struct walk, shadow_stack) == WALK_SHADOW_STACK, "layout.h");
_Static_assert(sizeof(struct walk) <= WALK_FRAME_BYTES && WALK_FRAME_BYTES % 16 == 8, "layout.h");

static bool knows_call_registers(const struct walk *walk) {
  return (walk->registers.known & CALL_REGISTERS) == CALL_REGISTERS;
}

static void update_stack_limit(struct walk *walk) {
  walk->stack_limit =
      knows_call_registers(walk) ? stack_known_range(walk->registers.value[UNCOIL_RSP]).high : 0;
}

void walk_begin_anywhere(struct walk *walk) {
  walk->shadow_stack = 0;
  walk_reset(walk);
  update_stack_limit(walk);
}

bool walk_begin_at_signal(struct walk *walk, const void *ucontext) {
  stack_current_range(address_of(__builtin_frame_address(0))); /* Known without a probe. */
  if (!registers_from_ucontext(&checked_memory, address_of(ucontext), &walk->registers))
    return false;
  walk_begin_anywhere(walk);
  return true;
}

ALWAYS_INLINE uncoil_status find_row(struct walk *walk) {
  const uint64_t key = lookup_address(&walk->registers) + 1;
  if (key == 0)
    return walk->registers.interrupted == 0 ? UNCOIL_END_OF_STACK : UNCOIL_NO_TABLE;
  if (row_cache_find(key, &walk->memo, &walk->row) != 0)
    return UNCOIL_OK;
  const uncoil_status status = local_row(&walk->registers, &walk->memo, &walk->row);
  if (UNLIKELY(setting_is_on(SETTING_LOG)))
    log_frame(walk, status);
  return status;
}

uncoil_status walk_describe(struct walk *walk) {
  const uncoil_status status = find_row(walk);
  /* At an interrupted address the stock personalities differ: libstdc++'s looks up the address, and
     libc++abi's the byte before. So nothing is predicted there. */
  if (UNLIKELY(walk->registers.interrupted != 0) && status == UNCOIL_OK &&
      walk->row.personality != 0) {
    walk->row.shape = (walk->row.shape & ~(uint64_t)ROW_CLEANUP) | ROW_ASK;
    walk->row.excerpt = 0;
  }
  return status;
}

uncoil_status walk_move_to(struct walk *walk, const struct caller *caller) {
  const uncoil_status status = progress_check(&walk->guard, &walk->registers, caller);
  if (status != UNCOIL_OK)
    return status;
  walk->registers = caller->registers;
  walk->callee_cfa = caller->cfa;
  walk->depth++;
  update_stack_limit(walk);
  return UNCOIL_OK;
}

static bool has_simple_cfa(const struct walk *walk) {
  return (walk->row.shape & ROW_COMPLEX) == 0 && knows_call_registers(walk);
}

static uint64_t simple_cfa(const struct walk *walk) {
  const uint64_t *value = walk->registers.value;
  return stride_cfa(walk_stride(walk), value[UNCOIL_RSP], value[UNCOIL_RBP]);
}

static NOINLINE uncoil_status step_by_full_rules(struct walk *walk, uncoil_found_by *found_by) {
  struct caller caller;
  const uncoil_status status = local_caller(&walk->registers, &checked_memory, &caller);
  if (status != UNCOIL_OK)
    return status;
  *found_by = caller.found_by;
  return walk_move_to(walk, &caller);
}

uncoil_status walk_step_slowly(struct walk *walk, uncoil_found_by *found_by) {
  if (!has_simple_cfa(walk))
    return step_by_full_rules(walk, found_by);
  uint64_t *value = walk->registers.value;
  const uint64_t cfa = simple_cfa(walk);
  *found_by = UNCOIL_FOUND_BY_TABLE;
  if ((walk->row.shape & ROW_OUTERMOST) != 0) {
    value[UNCOIL_RIP] = 0;
    value[UNCOIL_RSP] = walk->callee_cfa = cfa;
    walk_mark_as_call(walk);
    walk->depth++;
    return UNCOIL_OK;
  }
  /* The frame leaves the known range, or is in an epilogue and has slots in the red zone. */
  if (cfa <= value[UNCOIL_RSP] || cfa - value[UNCOIL_RSP] < sizeof(uint64_t) ||
      !stack_is_readable(cfa - shape_depth(walk->row.shape), cfa))
    return step_by_full_rules(walk, found_by);
  walk_pop_frame(walk, walk->row.shape, cfa);
  walk->stack_limit = stack_known_range(cfa - sizeof(uint64_t)).high;
  return UNCOIL_OK;
}

uint64_t walk_cfa(const struct walk *walk) {
  if (has_simple_cfa(walk))
    return simple_cfa(walk);
  struct caller caller;
  local_caller(&walk->registers, &checked_memory, &caller);
  return caller.cfa;
}
