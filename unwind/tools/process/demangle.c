/* Readable names: C++'s by whichever C++ runtime the system has, and Rust's, which none knows. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "unwind/core/base/text.h"
#include "unwind/include/uncoil/inspect.h"
#include "unwind/tools/process/rust_legacy.h"
#include "unwind/tools/process/rust_v0.h"

enum { MAX_RUST_NAME_BYTES = 64 * 1024 };

static char *(*demangle)(const char *name, char *buffer, size_t *size, int *status);

static void find_demangler(void) {
  static const char *const runtimes[] = {"libstdc++.so.6", "libc++abi.so.1"};
  for (size_t i = 0; demangle == NULL && i < COUNT_OF(runtimes); i++) {
    void *library = dlopen(runtimes[i], RTLD_LAZY | RTLD_LOCAL);
    if (library != NULL)
      *(void **)&demangle = dlsym(library, "__cxa_demangle");
  }
}

static char *demangle_cxx(const char *name) {
  /* The demangler takes types too, and would turn a C function called `f` into `float`. */
  if (text_after(name, "_Z") == NULL)
    return NULL;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_demangler);
  return demangle != NULL ? demangle(name, NULL, NULL, &(int){0}) : NULL;
}

static char *demangle_rust(const char *name) {
  const char *v0 = text_after(name, "_R"), *legacy = text_after(name, "_ZN");
  const size_t length = strlen(name);
  char *plain = (v0 != NULL || legacy != NULL) && length < MAX_RUST_NAME_BYTES
                    ? malloc(MAX_RUST_NAME_BYTES)
                    : NULL;
  if (plain == NULL)
    return NULL;
  struct rust_text text = {.at = v0 != NULL ? v0 : legacy,
                           .end = name + length,
                           .out = plain,
                           .out_end = plain + MAX_RUST_NAME_BYTES};
  (v0 != NULL ? rust_print_v0 : rust_print_legacy)(&text);
  /* Compilers add suffixes such as .cold. That of link-time optimisation tells a reader nothing. */
  const char *noise = strstr(text.at, ".llvm.");
  text.failed |= text.out == plain || strchr(".$", *text.at) == NULL;
  rust_print(&text, "%.*s", (int)((noise != NULL ? noise : text.end) - text.at), text.at);
  if (!text.failed)
    return plain;
  free(plain);
  return NULL;
}

PUBLIC char *uncoil_demangle(const char *name) {
  /* A suffix such as @plt is no part of the mangling. */
  const size_t length = name != NULL ? strcspn(name, "@") : 0;
  char *bare = length != 0 ? strndup(name, length) : NULL;
  if (bare == NULL)
    return NULL;
  char *plain = demangle_rust(bare), *whole;
  if (plain == NULL)
    plain = demangle_cxx(bare);
  if (plain == NULL || asprintf(&whole, "%s%s", plain, name + length) < 0)
    whole = NULL;
  free(plain);
  free(bare);
  return whole;
}
