/* The public cursor: a walk that looks before it leaps, and may guess. */
#include "unwind/trace/cursor.h"

#include "unwind/core/base/settings.h"
#include "unwind/trace/capture.h"
#include "unwind/trace/guess.h"

struct __attribute__((may_alias)) cursor {
  /* Of its site, only the shape is kept. Between steps, its registers lack those that are carried. */
  struct walk walk;
  const uncoil_target *target; /* Null on this thread's own stack. */
  uncoil_status described;     /* What walk_describe said of this frame. A target has no sites. */
};

_Static_assert(sizeof(struct cursor) <= sizeof(uncoil_cursor), "the public size is final");
_Static_assert(offsetof(struct cursor, walk.registers) == 0, "services.h");

static const struct cursor *inside(const uncoil_cursor *cursor) {
  return (const struct cursor *)cursor;
}

static uncoil_status start(struct cursor *cursor, const uncoil_target *target) {
  cursor->target = target;
  cursor->walk.found_by = UNCOIL_FOUND_AT_START;
  cursor->described = target == NULL ? walk_describe_any(&cursor->walk, false) : UNCOIL_NO_TABLE;
  return UNCOIL_OK;
}

CALLED_FROM_ASSEMBLY uncoil_status init_cursor(uncoil_cursor *cursor, struct walk *walk) {
  if (cursor == NULL)
    return UNCOIL_INVALID_ARGUMENT;
  struct cursor *self = (struct cursor *)cursor;
  FOR_EACH_REGISTER (number)
    self->walk.registers.value[number] =
        (REGISTER_BIT(number) & CALL_REGISTERS) != 0 ? walk->registers.value[number] : 0;
  walk_begin(&self->walk, false);
  return start(self, NULL);
}

void cursor_init_at_context(uncoil_cursor *cursor, const ucontext_t *context, bool is_interrupted,
                            uint64_t *saved_at) {
  struct cursor *self = (struct cursor *)cursor;
  registers_in_ucontext(address_of(context), &self->walk.registers, saved_at);
  self->walk.registers.known = is_interrupted ? ALL_REGISTERS : CALL_REGISTERS;
  self->walk.registers.interrupted = is_interrupted;
  walk_begin_anywhere(&self->walk);
  start(self, NULL);
}

void cursor_save(const uncoil_cursor *cursor, struct cursor_bookmark *bookmark) {
  const struct walk *walk = &inside(cursor)->walk;
  *bookmark = (struct cursor_bookmark){walk->registers, walk->guard, walk->carried};
}

void cursor_restore(uncoil_cursor *cursor, const struct cursor_bookmark *bookmark) {
  struct cursor *self = (struct cursor *)cursor;
  self->walk.registers = bookmark->registers;
  walk_begin_anywhere(&self->walk);
  self->walk.guard = bookmark->guard;
  self->walk.carried = bookmark->carried;
  start(self, NULL);
}

static bool has_site(const struct cursor *cursor) {
  return cursor->described == UNCOIL_OK;
}

bool cursor_has_table(const uncoil_cursor *cursor) {
  return has_site(inside(cursor));
}

PUBLIC uncoil_status uncoil_cursor_init_signal(uncoil_cursor *cursor, const void *ucontext) {
  struct cursor *self = (struct cursor *)cursor;
  if (self == NULL || !walk_begin_at_signal(&self->walk, ucontext))
    return UNCOIL_INVALID_ARGUMENT;
  return start(self, NULL);
}

PUBLIC uncoil_status uncoil_cursor_init_target(uncoil_cursor *cursor,
                                               const uncoil_registers *registers,
                                               const uncoil_target *target) {
  struct cursor *self = (struct cursor *)cursor;
  if (self == NULL || registers == NULL || target == NULL ||
      target->size < offsetof(uncoil_target, find_fde) + sizeof target->find_fde ||
      target->read == NULL || (registers->known & POSITION_REGISTERS) != POSITION_REGISTERS)
    return UNCOIL_INVALID_ARGUMENT;
  self->walk.registers = *registers;
  registers_clear_unknown(&self->walk.registers);
  self->walk.registers.interrupted = registers->interrupted != 0;
  walk_begin_anywhere(&self->walk);
  return start(self, target);
}

/* For the frames that no site of ours describes. */
static uncoil_status find_caller(const struct cursor *cursor, struct caller *caller) {
  const uncoil_registers *frame = &cursor->walk.registers;
  if (cursor->target != NULL)
    return target_caller(cursor->target, frame, caller);
  caller->cfa = 0;
  return cursor->described == UNCOIL_NO_TABLE
             ? guess_local_caller(frame, MEMORY_NEAR(cursor->walk.reach), caller)
             : cursor->described;
}

static NOINLINE uncoil_status step_without_site(struct cursor *cursor, uint64_t *saved_at) {
  struct caller caller;
  const uncoil_status status = find_caller(cursor, &caller);
  if (status != UNCOIL_OK)
    return status;
  saved_at[UNCOIL_PC] = caller.return_slot;
  if (caller.found_by == UNCOIL_FOUND_BY_FRAME_POINTER)
    saved_at[UNCOIL_FP] = caller.return_slot - SLOT_BYTES;
  return walk_move_to(&cursor->walk, &caller);
}

/* Steps a copy, since whether the caller is a frame at all shows only once the step is taken. */
static NOINLINE uncoil_status step_any(struct cursor *cursor, uint64_t *saved_at) {
  struct cursor next = *cursor;
  uint64_t slots[UNCOIL_REGISTER_COUNT];
  if (saved_at != NULL)
    __builtin_memcpy(slots, saved_at, sizeof slots);
  uncoil_registers *frame = &next.walk.registers;
  frame->known |= next.walk.carried;
  const uncoil_status status = has_site(&next)
                                   ? walk_step_any(&next.walk, saved_at != NULL ? slots : NULL)
                                   : step_without_site(&next, slots);
  if (status != UNCOIL_OK)
    return status;
  if (frame->value[UNCOIL_PC] == 0 && frame->interrupted == 0)
    return UNCOIL_END_OF_STACK;
  if (next.target == NULL)
    next.described = walk_describe_any(&next.walk, false);
  if (next.target == NULL ? next.described == UNCOIL_BAD_ADDRESS
                          : target_address_is_junk(next.target, frame))
    return UNCOIL_BAD_ADDRESS;
  stats_add(UNCOIL_COUNT_FRAMES, 1);
  frame->known &= ~next.walk.carried;
  *cursor = next;
  if (saved_at != NULL)
    __builtin_memcpy(saved_at, slots, sizeof slots);
  return UNCOIL_OK;
}

/* The warm case finds the caller's site first, and so can step in place. */
ALWAYS_INLINE bool step_warm(struct cursor *cursor, enum site_part part, uint64_t *saved_at) {
  struct walk *walk = &cursor->walk;
  const uint64_t shape = walk->site.shape;
  uint64_t cfa;
  site_hint hint = walk->hint;
  struct site next;
  if (UNLIKELY(!has_site(cursor) || !walk_step_is_usual(walk, &cfa) ||
               !site_recall(&hint, shape_return_address(shape, cfa, false), false, &walk->checked,
                            part, &next, NULL)))
    return false;
  walk->hint = hint;
  walk->site.shape = next.shape;
  walk->site.cfa_offset = next.cfa_offset;
  walk_take_step(walk, shape, cfa, saved_at);
  walk->found_by = UNCOIL_FOUND_BY_TABLE;
  stats_add(UNCOIL_COUNT_FRAMES, 1);
  return true;
}

static NOINLINE uncoil_status step_with_calls(struct cursor *cursor, uint64_t *saved_at) {
  if (has_site(cursor) && site_kind(cursor->walk.site.shape) == SITE_OUTERMOST) {
    reach_ended_well(&cursor->walk.reach);
    return UNCOIL_END_OF_STACK;
  }
  return step_warm(cursor, SITE_PART_STEP, saved_at) ? UNCOIL_OK : step_any(cursor, saved_at);
}

ALWAYS_INLINE uncoil_status step(struct cursor *cursor, uint64_t *saved_at) {
  return step_warm(cursor, SITE_PART_STEP_AT_HAND, saved_at) ? UNCOIL_OK
                                                             : step_with_calls(cursor, saved_at);
}

PUBLIC uncoil_status uncoil_cursor_step(uncoil_cursor *cursor) {
  return cursor == NULL ? UNCOIL_INVALID_ARGUMENT : step((struct cursor *)cursor, NULL);
}

__attribute__((nonnull)) uncoil_status cursor_step_with_slots(uncoil_cursor *cursor,
                                                              uint64_t *saved_at) {
  return step((struct cursor *)cursor, saved_at);
}

uncoil_status cursor_step_afresh(uncoil_cursor *cursor, uint64_t *saved_at) {
  struct cursor *self = (struct cursor *)cursor;
  self->walk.site.shape = SITE_COMPLEX;
  return step_any(self, saved_at);
}

void cursor_set_register(uncoil_cursor *cursor, uncoil_register number, uint64_t value) {
  struct cursor *self = (struct cursor *)cursor;
  self->walk.registers.value[number] = value;
  self->walk.registers.known |= REGISTER_BIT(number) & CALL_REGISTERS;
  if (number == UNCOIL_SP)
    self->walk.limit = 0;
  if (number == UNCOIL_PC)
    self->described = walk_describe_any(&self->walk, false);
}

PUBLIC uint64_t uncoil_cursor_address(const uncoil_cursor *cursor) {
  return inside(cursor)->walk.registers.value[UNCOIL_PC];
}

PUBLIC uint64_t uncoil_cursor_sp(const uncoil_cursor *cursor) {
  return inside(cursor)->walk.registers.value[UNCOIL_SP];
}

PUBLIC uint64_t uncoil_cursor_cfa(const uncoil_cursor *cursor) {
  struct cursor copy = *inside(cursor);
  copy.walk.registers.known |= copy.walk.carried;
  if (has_site(&copy))
    return walk_cfa(&copy.walk);
  struct caller caller;
  find_caller(&copy, &caller);
  return caller.cfa;
}

PUBLIC const uncoil_registers *uncoil_cursor_registers(const uncoil_cursor *cursor) {
  return &inside(cursor)->walk.registers;
}

PUBLIC uncoil_found_by uncoil_cursor_found_by(const uncoil_cursor *cursor) {
  return inside(cursor)->walk.found_by;
}
