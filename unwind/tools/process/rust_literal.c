#include "unwind/tools/process/rust_literal.h"

#include <string.h>

#include "unwind/core/base/escape.h"

static void print_quoted(struct rust_text *text, uint64_t character, char quote) {
  if (character == (uint64_t)quote || character == '\\')
    rust_print(text, "\\%c", (char)character);
  else if (character == '\n' || character == '\t' || character == '\r')
    rust_print(text, "\\%c", character == '\n' ? 'n' : character == '\t' ? 't' : 'r');
  else if (character_is_control((uint32_t)character))
    rust_print(text, "\\u{%lx}", character);
  else
    rust_print_character(text, character);
}

static uint64_t value_of(const char *digits, size_t count) {
  uint64_t value = 0;
  for (size_t i = 0; i < count; i++)
    value = value << 4 | (uint64_t)rust_digit(digits[i]);
  return value;
}

static void print_string(struct rust_text *text, const char *digits, size_t count) {
  rust_print(text, "\"");
  while (count != 0 && !text->failed) {
    char bytes[4] = {0};
    for (size_t i = 0; i < sizeof bytes && 2 * i + 2 <= count; i++)
      bytes[i] = (char)value_of(digits + 2 * i, 2);
    uint32_t character = 0;
    const size_t size = bytes[0] == '\0' ? 1 : utf8_decode(bytes, sizeof bytes, &character);
    text->failed = size == 0 || 2 * size > count;
    print_quoted(text, character, '"');
    digits += text->failed ? 0 : 2 * size;
    count -= 2 * size;
  }
  rust_print(text, "\"");
}

void rust_print_literal(struct rust_text *text, char type) {
  const bool is_signed = strchr("aslxni", type) != NULL;
  rust_print(text, "%s", is_signed && rust_take(text, 'n') ? "-" : "");
  const char *digits = text->at;
  while (rust_digit(rust_peek(text)) >= 0)
    text->at++;
  const size_t count = (size_t)(text->at - digits);
  const bool fits = count <= 2 * sizeof(uint64_t);
  const uint64_t value = value_of(digits, count);
  text->failed |= !rust_take(text, '_');
  if (type == 'e') {
    print_string(text, digits, count);
  } else if (type == 'b' && fits && value <= 1) {
    rust_print(text, "%s", value != 0 ? "true" : "false");
  } else if (type == 'c' && fits) {
    rust_print(text, "'");
    print_quoted(text, value, '\'');
    rust_print(text, "'");
  } else if (!is_signed && strchr("htmyoj", type) == NULL) {
    text->failed = true;
  } else if (fits) {
    rust_print(text, "%lu", value);
  } else {
    rust_print(text, "0x%.*s", (int)count, digits);
  }
}
