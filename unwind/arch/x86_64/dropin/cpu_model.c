/* libgcc_s's CPU detection, which programs built by GCC 4.8 to 5 import. Such a program may hold
   the data itself, by a copy relocation, so we write to whichever copy the loader has bound. */
#include "unwind/core/base/compiler.h"

struct cpu_model {
  uint32_t vendor, type, subtype, features;
};

/* libgcc.a's, as libgcc_exports.sh renames them. */
extern HIDDEN struct cpu_model libgcc___cpu_model;
HIDDEN int libgcc___cpu_indicator_init(void);

int __cpu_indicator_init(void);

PUBLIC START_UP_DATA struct cpu_model __cpu_model;
__asm__(".symver __cpu_model, __cpu_model@GCC_4.8.0");
__asm__(".symver __cpu_indicator_init, __cpu_indicator_init@GCC_4.8.0");

/* Runs after libgcc.a's own constructor, which has a priority. */
__attribute__((constructor)) static void publish(void) {
  struct cpu_model *volatile bound = &__cpu_model;
  *bound = libgcc___cpu_model;
}

PUBLIC int __cpu_indicator_init(void) {
  const int result = libgcc___cpu_indicator_init();
  publish();
  return result;
}
