/* Rust's "v0" mangling (Rust RFC 2603, and "Symbol Mangling" in the rustc book). */
#pragma once

#include "unwind/tools/process/rust_text.h"

/* Prints what follows _R, as the source would have it and without the crates' hashes. */
void rust_print_v0(struct rust_text *text);
