/* The entry points in capture.S, and their bodies, which get a walk that holds the caller's
   registers. */
#pragma once

#include "unwind/core/walk/walk.h"

/* This copy's uncoil_backtrace, whatever that name is bound to; and the same with guesses. */
HIDDEN int backtrace_by_tables(void **addresses, int capacity);
HIDDEN int backtrace_with_guesses(void **addresses, int capacity);

int fill_backtrace(void **addresses, int capacity, struct walk *walk);
int fill_backtrace_with_guesses(void **addresses, int capacity, struct walk *walk);
uncoil_status init_cursor(uncoil_cursor *cursor, struct walk *walk);
