#include "unwind/tools/process/rust_text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "unwind/core/base/escape.h"

char rust_peek(const struct rust_text *text) {
  return (char)(!text->failed && text->at < text->end ? *text->at : '\0');
}

char rust_next(struct rust_text *text) {
  const char character = rust_peek(text);
  text->failed = character == '\0';
  text->at += !text->failed;
  return character;
}

bool rust_take(struct rust_text *text, char character) {
  return rust_peek(text) == character && rust_next(text) != '\0';
}

static int digit_in(unsigned base, char digit) {
  static const char digits[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const char *found = memchr(digits, digit, base);
  return found != NULL ? (int)(found - digits) : -1;
}

int rust_digit(char digit) {
  return digit_in(16, digit);
}

static uint64_t take_digits(struct rust_text *text, unsigned base) {
  uint64_t number = 0;
  text->failed |= digit_in(base, rust_peek(text)) < 0;
  for (int digit; (digit = digit_in(base, rust_peek(text))) >= 0; text->at++)
    text->failed = __builtin_mul_overflow(number, base, &number) ||
                   __builtin_add_overflow(number, (unsigned)digit, &number);
  return text->failed ? 0 : number;
}

uint64_t rust_decimal(struct rust_text *text) {
  return rust_take(text, '0') ? 0 : take_digits(text, 10);
}

uint64_t rust_base62(struct rust_text *text) {
  if (rust_take(text, '_'))
    return 0;
  const uint64_t number = take_digits(text, 62);
  text->failed |= number >= UINT64_MAX - 1 || !rust_take(text, '_');
  return text->failed ? 0 : number + 1;
}

uint64_t rust_tagged_number(struct rust_text *text, char tag) {
  return rust_take(text, tag) ? rust_base62(text) + 1 : 0;
}

struct rust_word rust_bytes(struct rust_text *text, uint64_t size) {
  text->failed |= size > (uint64_t)(text->end - text->at);
  const struct rust_word word = {.bytes = text->at, .size = text->failed ? 0 : size};
  text->at += word.size;
  return word;
}

void rust_print(struct rust_text *text, const char *format, ...) {
  if (text->failed || text->is_muted)
    return;
  const size_t room = (size_t)(text->out_end - text->out);
  va_list arguments;
  va_start(arguments, format);
  const size_t size = (size_t)vsnprintf(text->out, room, format, arguments);
  va_end(arguments);
  text->failed = size >= room;
  text->out += text->failed ? 0 : size;
}

void rust_print_character(struct rust_text *text, uint64_t character) {
  text->failed |= character > 0x10ffff || (character >= 0xd800 && character <= 0xdfff) ||
                  character_is_control((uint32_t)character);
  static const uint8_t first_bits[] = {0, 0xc0, 0xe0, 0xf0};
  const unsigned more = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  rust_print(text, "%c", (uint8_t)(first_bits[more] | character >> 6 * more));
  for (unsigned i = more; i-- > 0;)
    rust_print(text, "%c", (uint8_t)(0x80 | (character >> 6 * i & 0x3f)));
}

/* Punycode (RFC 3492), with an underscore for its hyphen. */
enum { BASE = 36, T_MIN = 1, T_MAX = 26, SKEW = 38, DAMP = 700, FIRST_BIAS = 72, FIRST_CODE = 128 };
enum { MAX_CHARACTERS = 256 };

static uint64_t next_bias(uint64_t delta, uint64_t count, bool is_first) {
  delta /= is_first ? DAMP : 2;
  delta += delta / count;
  uint64_t bias = 0;
  for (; delta > (BASE - T_MIN) * T_MAX / 2; bias += BASE)
    delta /= BASE - T_MIN;
  return bias + (BASE - T_MIN + 1) * delta / (delta + SKEW);
}

static uint64_t take_delta(struct rust_text *code, uint64_t bias) {
  uint64_t delta = 0;
  for (uint64_t weight = 1, level = BASE;; level += BASE) {
    const int value = digit_in(BASE, rust_next(code));
    code->failed |= value < 0 || weight > UINT32_MAX;
    if (code->failed)
      return 0;
    const uint64_t digit = (uint64_t)(value + T_MAX) % BASE; /* Here the letters come first. */
    const uint64_t threshold = level <= bias ? T_MIN : level >= bias + T_MAX ? T_MAX : level - bias;
    delta += digit * weight;
    if (digit < threshold)
      return delta;
    weight *= BASE - threshold;
  }
}

static void print_punycode(struct rust_text *text, struct rust_word word) {
  uint64_t characters[MAX_CHARACTERS];
  const char *last = memrchr(word.bytes, '_', word.size);
  struct rust_text code = {.at = last != NULL ? last + 1 : word.bytes,
                           .end = word.bytes + word.size,
                           .failed = word.size > MAX_CHARACTERS};
  size_t count = 0;
  for (; !code.failed && word.bytes + count + 1 < code.at; count++)
    characters[count] = (uint8_t)word.bytes[count];
  for (uint64_t character = FIRST_CODE, place = 0, bias = FIRST_BIAS; rust_peek(&code) != '\0';) {
    const uint64_t delta = take_delta(&code, bias);
    bias = next_bias(delta, ++count, place == 0);
    character += (place + delta) / count;
    place = (place + delta) % count;
    memmove(&characters[place + 1], &characters[place], (count - 1 - place) * sizeof *characters);
    characters[place++] = character;
  }
  text->failed |= code.failed;
  for (size_t i = 0; i < count; i++)
    rust_print_character(text, characters[i]);
}

void rust_print_word(struct rust_text *text, struct rust_word word) {
  if (word.is_punycode)
    print_punycode(text, word);
  else
    rust_print(text, "%.*s", (int)word.size, word.bytes);
}
