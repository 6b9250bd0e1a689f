#include "unwind/tools/lines/libdw.h"

#include <dlfcn.h>
#include <pthread.h>

struct libdw_functions libdw;
static bool is_loaded;

#define LIBDW_BINDING(result, name, ...) {#name, (void **)&libdw.name},

static void open_libdw(void) {
  static const struct {
    const char *name;
    void **slot;
  } bindings[] = {LIBDW_FUNCTIONS(LIBDW_BINDING)};
  void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
  is_loaded = library != NULL;
  for (size_t i = 0; is_loaded && i < COUNT_OF(bindings); i++)
    is_loaded = (*bindings[i].slot = dlsym(library, bindings[i].name)) != NULL;
}

const char *libdw_load(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_libdw);
  return is_loaded ? NULL
                   : "source lines need libdw.so.1 from elfutils 0.171 or later: install libdw1 "
                     "(Debian, Ubuntu) or elfutils-libs (Fedora)";
}
