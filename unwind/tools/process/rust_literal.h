/* The constants of Rust's v0 mangling that hold no others: numbers, characters and strings. */
#pragma once

#include "unwind/tools/process/rust_text.h"

/* `type` is the letter that has just been read. */
void rust_print_literal(struct rust_text *text, char type);
