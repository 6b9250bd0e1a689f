#include "unwind/core/base/message.h"

#include <stdarg.h>

#include "unwind/core/base/system.h"

struct line {
  size_t size;
  char text[400];
};

static void append(struct line *line, char character) {
  if (line->size < sizeof line->text - 1)
    line->text[line->size++] = character == '\n' ? (char)' ' : character;
}

static void append_text(struct line *line, const char *text) {
  while (*text != '\0')
    append(line, *text++);
}

static void append_number(struct line *line, uint64_t number, uint64_t base) {
  uint64_t unit = 1;
  while (number / unit >= base)
    unit *= base;
  for (; unit != 0; unit /= base)
    append(line, "0123456789abcdef"[number / unit % base]);
}

void message(const char *format, ...) {
  struct line line;
  line.size = 0;
  append_text(&line, "uncoil: ");
  va_list arguments;
  va_start(arguments, format);
  for (const char *at = format; *at != '\0'; at++) {
    if (*at != '%')
      append(&line, *at);
    else if (*++at == 's')
      append_text(&line, va_arg(arguments, const char *));
    else
      append_number(&line, va_arg(arguments, uint64_t), *++at == 'x' ? 16 : 10);
  }
  va_end(arguments);
  line.text[line.size++] = '\n';
  system_write_error(line.text, line.size);
}
