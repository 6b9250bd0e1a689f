#include "unwind/tools/process/rust_legacy.h"

#include <string.h>

enum { HASH_DIGITS = 16 };

/* After a dollar sign, and up to the next. */
static void print_escape(struct rust_text *text) {
  static const struct {
    char code[4], character;
  } escapes[] = {{"SP$", '@'}, {"BP$", '*'}, {"RF$", '&'}, {"LT$", '<'},
                 {"GT$", '>'}, {"LP$", '('}, {"RP$", ')'}, {"C$", ','}};
  for (size_t i = 0; i < COUNT_OF(escapes); i++) {
    const size_t size = strlen(escapes[i].code);
    if (size <= (size_t)(text->end - text->at) && memcmp(text->at, escapes[i].code, size) == 0) {
      text->at += size;
      rust_print(text, "%c", escapes[i].character);
      return;
    }
  }
  text->failed |= !rust_take(text, 'u');
  uint64_t character = 0;
  while (rust_digit(rust_peek(text)) >= 0 && character <= UINT32_MAX)
    character = character * 16 + (uint64_t)rust_digit(rust_next(text));
  text->failed |= !rust_take(text, '$');
  rust_print_character(text, character);
}

static void print_part(struct rust_text *text, struct rust_word part) {
  const char *end = text->end;
  text->at = part.bytes + (part.size >= 2 && memcmp(part.bytes, "_$", 2) == 0);
  text->end = part.bytes + part.size;
  while (rust_peek(text) != '\0') {
    const char character = rust_next(text);
    if (character == '$')
      print_escape(text);
    else if (character == '.' && rust_take(text, '.'))
      rust_print(text, "::");
    else
      rust_print(text, "%c", character);
  }
  text->end = end;
}

static bool is_hash(struct rust_word part) {
  size_t digits = 0;
  while (digits + 1 < part.size && rust_digit(part.bytes[digits + 1]) >= 0)
    digits++;
  return part.size == HASH_DIGITS + 1 && part.bytes[0] == 'h' && digits == HASH_DIGITS;
}

void rust_print_legacy(struct rust_text *text) {
  for (size_t count = 0; !text->failed; count++) {
    const struct rust_word part = rust_bytes(text, rust_decimal(text));
    if (rust_take(text, 'E')) {
      text->failed |= count == 0 || !is_hash(part);
      return;
    }
    rust_print(text, "%s", count != 0 ? "::" : "");
    print_part(text, part);
  }
}
