/* The entry points that start from their caller's registers. See trace_entry.h. */
#include "unwind/core/base/assembly.h"

  .hidden backtrace_by_tables, backtrace_with_guesses
walk_entry uncoil_backtrace, fill_backtrace, 2
walk_entry backtrace_by_tables, fill_backtrace, 2
walk_entry backtrace_with_guesses, fill_backtrace_with_guesses, 2
walk_entry uncoil_cursor_init, init_cursor, 1
