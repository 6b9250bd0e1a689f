/* usage: opens [MODE LIBRARY | call | close | shell COMMAND]...
   Opens each library, and calls the last one's main when told to, and at the end. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *open_as(const char *mode, const char *path) {
  if (strcmp(mode, "apart") == 0)
    return dlmopen(LM_ID_NEWLM, path, RTLD_LAZY);
  return dlopen(path, strcmp(mode, "now") == 0      ? RTLD_NOW
                      : strcmp(mode, "global") == 0 ? RTLD_LAZY | RTLD_GLOBAL
                      : strcmp(mode, "deep") == 0   ? RTLD_LAZY | RTLD_DEEPBIND
                                                    : RTLD_LAZY);
}

static int call(void *library) {
  const int status = library != NULL ? ((int (*)(void))dlsym(library, "main"))() : 0;
  if (library != NULL)
    ((int (*)(FILE *))dlsym(library, "fflush"))(NULL);
  return status;
}

int main(int argc, char **argv) {
  void *library = NULL;
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], "call") == 0) {
      call(library);
    } else if (strcmp(argv[i], "close") == 0) {
      if (library != NULL)
        dlclose(library);
      library = NULL;
    } else if (strcmp(argv[i], "shell") == 0) {
      if (system(argv[++i]) != 0)
        return 1;
    } else if ((library = open_as(argv[i], argv[i + 1])) != NULL) {
      i++;
    } else {
      fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
  }
  return call(library);
}
