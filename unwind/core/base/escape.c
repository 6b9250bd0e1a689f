#include "unwind/core/base/escape.h"

size_t utf8_decode(const char *text, size_t size, uint32_t *character) {
  static const uint32_t smallest_of_size[] = {0, 0, 0x80, 0x800, 0x10000};
  if (size == 0)
    return 0;
  const uint8_t first = (uint8_t)text[0];
  *character = first;
  if (first < 0x80)
    return 1;
  const size_t needed = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  if (first < 0xc0 || first >= 0xf8 || needed > size)
    return 0;
  uint32_t code = first & (0x7fU >> needed);
  for (size_t i = 1; i < needed; i++) {
    if (((uint8_t)text[i] & 0xc0) != 0x80)
      return 0;
    code = code << 6 | ((uint8_t)text[i] & 0x3fU);
  }
  *character = code;
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= smallest_of_size[needed] && code <= 0x10ffff && !is_surrogate ? needed : 0;
}

bool character_is_control(uint32_t character) {
  static const struct {
    uint16_t first, last;
  } controls[] = {
      {0x0000, 0x001f}, {0x007f, 0x009f}, {0x061c, 0x061c},
      {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2066, 0x2069},
  };
  for (size_t i = 0; i < COUNT_OF(controls); i++)
    if (character <= controls[i].last)
      return character >= controls[i].first;
  return false;
}

size_t printable_size(const char *text, size_t size) {
  uint32_t character;
  const size_t used = utf8_decode(text, size, &character);
  return used != 0 && !character_is_control(character) ? used : 0;
}

size_t append_escaped(char *buffer, size_t size, size_t length, const char *text) {
  static const char digits[] = "0123456789abcdef";
  for (size_t used; *text != '\0'; text += used != 0 ? used : 1) {
    const char escaped[] = {'\\', 'x', digits[(uint8_t)*text >> 4], digits[*text & 15]};
    const char *const shown = (used = printable_size(text, SIZE_MAX)) != 0 ? text : escaped;
    const size_t end = length + (used != 0 ? used : sizeof escaped);
    for (size_t i = 0; length < end; i++, length++)
      if (length < size)
        buffer[length] = (char)(end < size ? shown[i] : '.');
  }
  if (size != 0)
    buffer[length < size ? length : size - 1] = '\0';
  return length;
}
