/* Opens each of its arguments privately, as Python does, and calls `report` in the last. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
  void *library = NULL;
  for (int i = 1; i < argc; i++) {
    library = dlopen(argv[i], RTLD_LAZY);
    if (library == NULL) {
      fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
  }
  ((void (*)(void))dlsym(library, "report"))();
}
