#include "unwind/core/base/format.h"

#include "unwind/core/base/escape.h"

struct text_output {
  char *buffer;
  size_t size, length;
  bool escapes;
};

/* What stands between a % and its letter. */
struct conversion {
  size_t width, precision;
  bool pads_on_right, pads_with_zeros, is_long;
};

static const char hex_digits[] = "0123456789abcdef";

/* A unit that does not fit whole leaves dots in what room there is. */
static void put_unit(struct text_output *output, const char *bytes, size_t count) {
  /* Volatile, or the loop would become a call to memcpy, which sanitizers interpose. */
  volatile char *const buffer = output->buffer;
  const bool fits = output->length + count < output->size;
  for (size_t i = 0; i < count; i++, output->length++)
    if (output->length + 1 < output->size)
      buffer[output->length] = (char)(fits ? bytes[i] : '.');
}

static void put_padding(struct text_output *output, char filler, size_t used, size_t width) {
  for (; used < width; used++)
    put_unit(output, &filler, 1);
}

static void put_bytes(struct text_output *output, const char *text, size_t size) {
  for (size_t at = 0, count; at < size; at += count != 0 ? count : 1) {
    const uint8_t byte = (uint8_t)text[at];
    count = output->escapes ? printable_size(&text[at], size - at) : 1;
    if (count != 0)
      put_unit(output, &text[at], count);
    else
      put_unit(output, (const char[]){'\\', 'x', hex_digits[byte >> 4], hex_digits[byte & 15]}, 4);
  }
}

static void put_field(struct text_output *output, const struct conversion *conversion,
                      const char *text, size_t size) {
  put_padding(output, ' ', size, conversion->pads_on_right ? 0 : conversion->width);
  put_bytes(output, text, size);
  put_padding(output, ' ', size, conversion->pads_on_right ? conversion->width : 0);
}

static void put_string(struct text_output *output, const struct conversion *conversion,
                       const char *text) {
  size_t size = 0;
  while (size < conversion->precision && text[size] != '\0')
    size++;
  put_field(output, conversion, text, size);
}

static void put_number(struct text_output *output, const struct conversion *conversion,
                       uint64_t magnitude, uint32_t base, bool is_negative) {
  char digits[sizeof "-18446744073709551615"];
  const size_t fewest = conversion->pads_with_zeros ? conversion->width : 0;
  size_t first = sizeof digits;
  do
    digits[--first] = hex_digits[magnitude % base];
  while (((magnitude /= base) != 0 || sizeof digits - first + is_negative < fewest) && first > 1);
  if (is_negative)
    digits[--first] = '-';
  put_field(output, conversion, &digits[first], sizeof digits - first);
}

static size_t take_count(const char **format) {
  size_t count = 0;
  for (; **format >= '0' && **format <= '9'; ++*format)
    count = count * 10 + (size_t)(**format - '0');
  return count;
}

static struct conversion take_conversion(const char **format, va_list *arguments) {
  struct conversion conversion = {
      .precision = SIZE_MAX, .pads_on_right = **format == '-', .pads_with_zeros = **format == '0'};
  *format += conversion.pads_on_right;
  conversion.width = take_count(format);
  if ((*format)[0] == '.' && (*format)[1] == '*') {
    conversion.precision = (size_t)va_arg(*arguments, int);
    *format += sizeof ".*" - 1;
  }
  for (; **format == 'l' || **format == 'z'; ++*format)
    conversion.is_long = true;
  return conversion;
}

static void put_argument(struct text_output *output, const struct conversion *conversion,
                         char letter, va_list *arguments) {
  if (letter == 's') {
    put_string(output, conversion, va_arg(*arguments, const char *));
  } else if (letter == 'c') {
    put_field(output, conversion, &(const char){(char)va_arg(*arguments, int)}, 1);
  } else if (letter == 'd') {
    const int64_t number =
        conversion->is_long ? va_arg(*arguments, int64_t) : (int64_t)va_arg(*arguments, int32_t);
    put_number(output, conversion, number < 0 ? -(uint64_t)number : (uint64_t)number, 10,
               number < 0);
  } else if (letter == 'u' || letter == 'x') {
    const uint64_t number =
        conversion->is_long ? va_arg(*arguments, uint64_t) : (uint64_t)va_arg(*arguments, uint32_t);
    put_number(output, conversion, number, letter == 'x' ? 16 : 10, false);
  } else {
    put_unit(output, &letter, 1);
  }
}

static size_t put_all(struct text_output *output, const char *format, va_list given) {
  va_list arguments; /* The address of a va_list parameter has the wrong type. */
  va_copy(arguments, given);
  while (*format != '\0') {
    if (*format++ != '%') {
      put_unit(output, format - 1, 1);
      continue;
    }
    const struct conversion conversion = take_conversion(&format, &arguments);
    if (*format != '\0')
      put_argument(output, &conversion, *format++, &arguments);
  }
  va_end(arguments);
  if (output->size != 0)
    output->buffer[output->length < output->size ? output->length : output->size - 1] = '\0';
  return output->length;
}

size_t format_list(char *buffer, size_t size, const char *format, va_list arguments) {
  return put_all(&(struct text_output){.buffer = buffer, .size = size}, format, arguments);
}

size_t format_escaped_list(char *buffer, size_t size, const char *format, va_list arguments) {
  return put_all(&(struct text_output){.buffer = buffer, .size = size, .escapes = true}, format,
                 arguments);
}

size_t format_text(char *buffer, size_t size, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const size_t length = format_list(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}

size_t format_escaped(char *buffer, size_t size, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const size_t length = format_escaped_list(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}
