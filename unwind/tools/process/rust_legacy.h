/* Rust's first mangling: a nested name of C++'s that ends in a hash, with escapes for punctuation. */
#pragma once

#include "unwind/tools/process/rust_text.h"

/* Prints what follows _ZN, without the hash. */
void rust_print_legacy(struct rust_text *text);
