/* Text formatting for signal handlers, where stdio may not be used. */
#pragma once

#include <stdarg.h>

#include "unwind/core/base/compiler.h"

#define FORMATS(position) __attribute__((format(printf, position, (position) + 1)))

/* As snprintf, for %s, %d, %lu and %lx alone, the numbers with an optional zero-padded width. */
size_t format_text(char *buffer, size_t size, const char *format, ...) FORMATS(3);
size_t format_list(char *buffer, size_t size, const char *format, va_list arguments);

/* As strerror, untranslated. */
const char *error_text(int number);
