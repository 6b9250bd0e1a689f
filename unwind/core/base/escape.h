/* Keeps a target's text, such as a path or a thread's name, from giving orders to a terminal.
   Pure, so safe in a signal handler. */
#pragma once

#include "unwind/core/base/compiler.h"

/* The size of the well-formed UTF-8 character that `text` begins with, or 0. Reads at most `size`
   bytes, and none past a null. */
size_t utf8_decode(const char *text, size_t size, uint32_t *character);

/* C0, DEL, C1, the line and paragraph separators, and the controls of bidirectional text. */
bool character_is_control(uint32_t character);

/* As utf8_decode, but also 0 for a control: the first byte must then be shown as \xNN. */
size_t printable_size(const char *text, size_t size);

/* Adds `text` to the `length` bytes in `buffer`, with each byte of a control or of broken UTF-8 as
   \xNN. Like snprintf it returns the whole length, and `buffer` may be null if `size` is 0. A full
   buffer ends in dots rather than in part of a character. Escaping twice changes nothing. */
size_t append_escaped(char *buffer, size_t size, size_t length, const char *text);
