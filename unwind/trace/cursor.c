/* The public cursor: a walk that looks before it leaps, and may guess. */
#include "unwind/core/base/stats.h"
#include "unwind/core/base/system.h"
#include "unwind/trace/guess.h"
#include "unwind/trace/target.h"
#include "unwind/trace/trace_entry.h"

struct __attribute__((may_alias)) cursor {
  struct walk walk;
  const uncoil_target *target; /* Null on this thread's own stack. */
  uncoil_status described;     /* On our own stack, what walk_describe said of this frame. */
  uncoil_found_by found_by;
  uint32_t carried; /* The bits of `known` that users are not shown (frame.h). */
};

_Static_assert(sizeof(struct cursor) <= sizeof(uncoil_cursor), "the public size is final");

static const struct cursor *inside(const uncoil_cursor *cursor) {
  return (const struct cursor *)cursor;
}

static uncoil_status start(struct cursor *cursor, const uncoil_target *target) {
  registers_clear_unknown(&cursor->walk.registers);
  cursor->target = target;
  cursor->carried = 0;
  cursor->found_by = UNCOIL_FOUND_AT_START;
  cursor->described = target == NULL ? walk_describe_any(&cursor->walk) : UNCOIL_OK;
  return UNCOIL_OK;
}

CALLED_FROM_ASSEMBLY uncoil_status init_cursor(uncoil_cursor *cursor, struct walk *walk) {
  if (cursor == NULL)
    return UNCOIL_INVALID_ARGUMENT;
  walk_begin(walk);
  ((struct cursor *)cursor)->walk = *walk;
  return start((struct cursor *)cursor, NULL);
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
  self->walk.registers.known &= ALL_REGISTERS;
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
             ? guess_caller(frame, &probed_memory, &checked_memory, caller)
             : cursor->described;
}

static bool has_site(const struct cursor *cursor) {
  return cursor->target == NULL && cursor->described == UNCOIL_OK;
}

static NOINLINE uncoil_status step_without_site(struct cursor *cursor) {
  struct caller caller;
  const uncoil_status status = find_caller(cursor, &caller);
  if (status != UNCOIL_OK)
    return status;
  cursor->found_by = caller.found_by;
  return walk_move_to(&cursor->walk, &caller);
}

PUBLIC uncoil_status uncoil_cursor_step(uncoil_cursor *cursor) {
  if (cursor == NULL)
    return UNCOIL_INVALID_ARGUMENT;
  struct cursor next = *inside(cursor);
  next.walk.registers.known |= next.carried;
  const uncoil_status status =
      has_site(&next) ? walk_step_any(&next.walk, NULL, &next.found_by) : step_without_site(&next);
  if (status != UNCOIL_OK)
    return status;
  uncoil_registers *frame = &next.walk.registers;
  if (frame->value[UNCOIL_RIP] == 0 && frame->interrupted == 0)
    return UNCOIL_END_OF_STACK;
  if (next.target == NULL)
    next.described = walk_describe_any(&next.walk);
  if (next.target == NULL ? next.described == UNCOIL_BAD_ADDRESS
                          : target_address_is_junk(next.target, frame))
    return UNCOIL_BAD_ADDRESS;
  stats_add(UNCOIL_COUNT_FRAMES, 1);
  next.carried = frame->known & ~(uint32_t)ALL_REGISTERS;
  frame->known &= ALL_REGISTERS;
  *(struct cursor *)cursor = next;
  return UNCOIL_OK;
}

PUBLIC uint64_t uncoil_cursor_address(const uncoil_cursor *cursor) {
  return inside(cursor)->walk.registers.value[UNCOIL_RIP];
}

PUBLIC uint64_t uncoil_cursor_sp(const uncoil_cursor *cursor) {
  return inside(cursor)->walk.registers.value[UNCOIL_RSP];
}

PUBLIC uint64_t uncoil_cursor_cfa(const uncoil_cursor *cursor) {
  struct cursor copy = *inside(cursor);
  copy.walk.registers.known |= copy.carried;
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
  return inside(cursor)->found_by;
}
