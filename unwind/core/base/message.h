/* One line on stderr, without stdio: safe in a signal handler and inside malloc. */
#pragma once

#include "unwind/core/base/compiler.h"

/* Writes "uncoil: ", the text and a newline with one system call, cutting a long line short.
   `format` takes only %s, and %lu and %lx for a uint64_t. */
__attribute__((format(printf, 1, 2))) void message(const char *format, ...);
