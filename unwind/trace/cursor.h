/* The cursor's part of services.h, which describes these. */
#pragma once

#include <ucontext.h>

#include "unwind/include/uncoil/trace.h"

void cursor_init_at_context(uncoil_cursor *cursor, const ucontext_t *context, bool is_interrupted,
                            uint64_t *saved_at);
uncoil_status cursor_step_with_slots(uncoil_cursor *cursor, uint64_t *saved_at);
uncoil_status cursor_step_afresh(uncoil_cursor *cursor, uint64_t *saved_at);
void cursor_set_register(uncoil_cursor *cursor, uncoil_register number, uint64_t value);
