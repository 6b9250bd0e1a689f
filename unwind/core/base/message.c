#include "unwind/core/base/message.h"

#include "unwind/core/base/error_stream.h"

void message(const char *format, ...) {
  char line[400]; /* It may be on a small signal stack. */
  size_t size = format_text(line, sizeof line, "uncoil: ");
  va_list arguments;
  va_start(arguments, format);
  size += format_escaped_list(&line[size], sizeof line - size, format, arguments);
  va_end(arguments);
  size = size < sizeof line ? size : sizeof line - 1;
  line[size++] = '\n';
  error_stream_write(line, size);
}
