/* Loads the library that its argument names, and parks inside it. */
#include <dlfcn.h>
#include <stdio.h>

#include "park.h"

int main(int argc, char **argv) {
  void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
  if (library == NULL)
    return fprintf(stderr, "%s\n", dlerror());
  ((void (*)(void (*)(void)))dlsym(library, "library_entry"))(park);
  return 1;
}
