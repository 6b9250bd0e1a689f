/* The entry points that start from their caller's registers. Their bodies are in entry.h. */
#include "unwind/core/walk/capture.h"

walk_entry uncoil_backtrace, fill_backtrace, %rdx
walk_entry uncoil_cursor_init, init_cursor, %rsi
