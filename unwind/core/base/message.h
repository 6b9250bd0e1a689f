/* uncoil's lines. They go to the stderr that the program was started with, and never to a file that
   has since been given descriptor 2. No system call is made here until a line is written, unless
   some UNCOIL_ variable is set. */
#pragma once

#include "unwind/core/base/compiler.h"
#include "unwind/include/uncoil/status.h"

/* This copy's uncoil_status_text. */
const char *status_text(uncoil_status status);

/* Writes "uncoil: ", the text and a newline at once, cutting a long line short, or drops it if stderr
   is gone. Controls are escaped. It takes no lock and does not call malloc. */
void message(const char *format, ...) FORMATS(1);

/* For start-up. Unless descriptor 2 is known to be stderr, it is written to only if it is a terminal or a
   pipe, or the same file as stdout. */
void error_stream_note(bool is_stderr);

/* For a constructor whose setting prints at exit: holds a copy of the descriptor, in case the
   program closes its own. */
void error_stream_keep(void);

/* Gives the copy back, when uncoil is unloaded. */
void error_stream_release(void);
