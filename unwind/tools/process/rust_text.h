/* The words of a Rust symbol, and the text that is made of them. Failure sticks: after it every
   read gives 0 and nothing is written. */
#pragma once

#include "unwind/core/base/compiler.h"

struct rust_text {
  const char *at, *end; /* What is left of the symbol. */
  char *out, *out_end;  /* What is left of the buffer. */
  bool is_muted;        /* A part is being read that is not shown. */
  bool failed;
};

/* The next character, or 0 at the end. Only the second moves on, and it fails at the end. */
char rust_peek(const struct rust_text *text);
char rust_next(struct rust_text *text);

/* Moves on if the next character is this one. */
bool rust_take(struct rust_text *text, char character);

uint64_t rust_decimal(struct rust_text *text);
uint64_t rust_base62(struct rust_text *text);

/* 0 if `tag` does not come next, and otherwise one more than the base-62 number after it. */
uint64_t rust_tagged_number(struct rust_text *text, char tag);

/* A hexadecimal digit's value, or -1. */
int rust_digit(char digit);

struct rust_word {
  const char *bytes;
  size_t size;
  bool is_punycode;
};

/* The next `size` bytes. */
struct rust_word rust_bytes(struct rust_text *text, uint64_t size);

void rust_print(struct rust_text *text, const char *format, ...) FORMATS(2);
void rust_print_word(struct rust_text *text, struct rust_word word);

/* In UTF-8. Fails on what is no character, and on a control. */
void rust_print_character(struct rust_text *text, uint64_t character);
