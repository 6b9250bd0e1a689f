/* One line on stderr, without stdio: safe in a signal handler and inside malloc. */
#pragma once

#include "unwind/core/base/format.h"

/* Writes "uncoil: ", the text and a newline with one system call, cutting a long line short. It
   formats as format_escaped does, and writes only where error_stream.h allows. */
void message(const char *format, ...) FORMATS(1);
