#include "unwind/tools/elf/format.h"

#include <string.h>

struct output {
  char *buffer;
  size_t size, length;
};

static void put_character(struct output *output, char character) {
  if (output->length + 1 < output->size)
    output->buffer[output->length] = character;
  output->length++;
}

static void put_number(struct output *output, uint64_t number, unsigned base, unsigned width) {
  char digits[20];
  unsigned count = 0;
  do
    digits[count++] = "0123456789abcdef"[number % base];
  while ((number /= base) != 0);
  for (; width > count; width--)
    put_character(output, '0');
  while (count > 0)
    put_character(output, digits[--count]);
}

size_t format_list(char *buffer, size_t size, const char *format, va_list arguments) {
  struct output output = {buffer, size, 0};
  for (; *format != '\0'; format++) {
    if (*format != '%') {
      put_character(&output, *format);
      continue;
    }
    unsigned width = 0;
    while (*++format >= '0' && *format <= '9')
      width = width * 10 + (unsigned)(*format - '0');
    if (*format == 's') {
      for (const char *text = va_arg(arguments, const char *); *text != '\0'; text++)
        put_character(&output, *text);
    } else if (*format == 'd') {
      const int64_t number = va_arg(arguments, int);
      if (number < 0)
        put_character(&output, '-');
      put_number(&output, (uint64_t)(number < 0 ? -number : number), 10, width);
    } else {
      put_number(&output, va_arg(arguments, uint64_t), *++format == 'x' ? 16 : 10, width);
    }
  }
  if (size != 0)
    buffer[output.length < size ? output.length : size - 1] = '\0';
  return output.length;
}

size_t format_text(char *buffer, size_t size, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const size_t length = format_list(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}

const char *error_text(int number) {
  const char *text = strerrordesc_np(number);
  return text != NULL ? text : "unknown error";
}
