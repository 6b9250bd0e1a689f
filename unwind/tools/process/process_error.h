#pragma once

#include "unwind/core/base/compiler.h"
#include "unwind/include/uncoil/inspect.h"
#include "unwind/tools/elf/error_text.h"

/* Fills in `error` unless it is null, and returns false. */
bool report_error(uncoil_error *error, int number, const char *format, ...) FORMATS(3);
