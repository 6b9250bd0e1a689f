/* snprintf for signal handlers and for code that runs inside malloc.

   It knows %s, %.*s, %c, %d, %u, %x and %%, the sizes l, ll and z, and a width, which may begin with -
   or, up to 20, with 0. Like snprintf it returns the length of the whole text, and `buffer` may be
   null if `size` is 0. */
#pragma once

#include <stdarg.h>

#include "unwind/core/base/compiler.h"

#define FORMATS(position) __attribute__((format(printf, position, (position) + 1)))

size_t format_text(char *buffer, size_t size, const char *format, ...) FORMATS(3);
size_t format_list(char *buffer, size_t size, const char *format, va_list arguments);

/* The same for a terminal. In each %s and %c, the bytes of a control or of broken UTF-8 become
   \xNN, and a full buffer ends in dots rather than part of a character. Escaping twice changes
   nothing. */
size_t format_escaped(char *buffer, size_t size, const char *format, ...) FORMATS(3);
size_t format_escaped_list(char *buffer, size_t size, const char *format, va_list arguments);
