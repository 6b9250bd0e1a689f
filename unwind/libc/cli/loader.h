/* How the C library's loader is asked for a list of files. Each port's cli/ defines these. */
#pragma once

#include "unwind/core/base/compiler.h"

/* An option before the program's name, or a variable. The other is null. */
extern const struct list_request { const char *option, *variable; } list_request;

/* Any other loader might ignore the request, and run the program. */
bool is_own_loader(const char *loader);
