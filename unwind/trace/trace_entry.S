/* The entry points that start from their caller's registers. See trace_entry.h. */
#include "unwind/core/walk/capture.h"

walk_entry uncoil_backtrace, fill_backtrace, %rdx
walk_entry uncoil_cursor_init, init_cursor, %rsi

  .hidden backtrace_with_guesses
walk_entry backtrace_with_guesses, fill_backtrace_with_guesses, %rdx
