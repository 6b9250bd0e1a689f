#include "unwind/core/base/text.h"
#include "unwind/libc/cli/loader.h"
#include "unwind/tools/cli/platform.h"

/* As ldd asks, since --list gives up at a library that is not found. */
const struct list_request list_request = {.variable = "LD_TRACE_LOADED_OBJECTS=1"};

const char *foreign_libc_of(const char *loader) {
  return text_after(text_base_name(loader), "ld-musl") != NULL ? "musl" : NULL;
}

bool is_own_loader(const char *loader) {
  const char *name = text_base_name(loader);
  return text_after(name, "ld-linux") != NULL || text_after(name, "ld-2.") != NULL ||
         text_equal(name, "ld.so");
}
