/* The cursor's part of services.h, which describes these. */
#pragma once

#include <ucontext.h>

#include "unwind/core/step/caller.h"

void cursor_init_at_context(uncoil_cursor *cursor, const ucontext_t *context, bool is_interrupted,
                            uint64_t *saved_at);
uncoil_status cursor_step_with_slots(uncoil_cursor *cursor, uint64_t *saved_at);
uncoil_status cursor_step_afresh(uncoil_cursor *cursor, uint64_t *saved_at);
void cursor_set_register(uncoil_cursor *cursor, uncoil_register number, uint64_t value);

/* All that is needed to go on from a frame of this thread, in less room than a cursor takes. One that
   is zero but for its registers begins a walk. */
struct cursor_bookmark {
  uncoil_registers registers;
  struct progress_guard guard;
  register_set carried;
};

void cursor_save(const uncoil_cursor *cursor, struct cursor_bookmark *bookmark);
void cursor_restore(uncoil_cursor *cursor, const struct cursor_bookmark *bookmark);

/* Whether its next step is by a table, a provider or a known stub, and is no guess. */
bool cursor_has_table(const uncoil_cursor *cursor);
