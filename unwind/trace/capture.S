/* The entry points that start from their caller's registers. See capture.h. */
#include "unwind/core/base/assembly.h"

  .hidden backtrace_by_tables, backtrace_with_guesses
walk_function uncoil_backtrace, fill_backtrace, 2
walk_function backtrace_by_tables, fill_backtrace, 2
walk_function backtrace_with_guesses, fill_backtrace_with_guesses, 2
walk_function uncoil_cursor_init, init_cursor, 1
