/* C++ names, by whichever C++ runtime the system has. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "uncoil/inspect.h"
#include "unwind/core/base/text.h"

static char *(*demangle)(const char *name, char *buffer, size_t *size, int *status);

static void find_demangler(void) {
  static const char *const runtimes[] = {"libstdc++.so.6", "libc++abi.so.1"};
  for (size_t i = 0; demangle == NULL && i < COUNT_OF(runtimes); i++) {
    void *library = dlopen(runtimes[i], RTLD_LAZY | RTLD_LOCAL);
    if (library != NULL)
      *(void **)&demangle = dlsym(library, "__cxa_demangle");
  }
}

PUBLIC char *uncoil_demangle(const char *name) {
  /* The demangler takes types too, and would turn a C function called `f` into `float`. */
  if (name == NULL || text_after(name, "_Z") == NULL)
    return NULL;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_demangler);
  /* A suffix such as @plt is no part of the mangling. */
  const size_t length = strcspn(name, "@");
  char *bare = demangle != NULL ? strndup(name, length) : NULL;
  int status;
  char *plain = bare != NULL ? demangle(bare, NULL, NULL, &status) : NULL;
  char *whole;
  if (plain == NULL || asprintf(&whole, "%s%s", plain, name + length) < 0)
    whole = NULL;
  free(plain);
  free(bare);
  return whole;
}
