/* usage: host FOLDER PLUGIN WORKLOAD [OPTION...]
   Opens every library in FOLDER, and then runs the workload in PLUGIN. */
#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_LIBRARIES = 1000 };

void *host_libraries[MAX_LIBRARIES];

static void *open_library(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  if (!library) {
    fprintf(stderr, "%s\n", dlerror());
    exit(1);
  }
  return library;
}

int main(int argc, char **argv) {
  char pattern[4096];
  glob_t found = {0};
  snprintf(pattern, sizeof pattern, "%s/*.so", argc > 2 ? argv[1] : "");
  glob(pattern, 0, NULL, &found); /* There may be none. */
  if (argc < 3 || found.gl_pathc > MAX_LIBRARIES) {
    fputs("usage: host FOLDER PLUGIN WORKLOAD [OPTION...]\n", stderr);
    return 2;
  }
  for (size_t i = 0; i < found.gl_pathc; i++)
    host_libraries[i] = open_library(found.gl_pathv[i]);
  int (*const run)(int, char **) = (int (*)(int, char **))dlsym(open_library(argv[2]), "main");
  return run(argc - 2, argv + 2);
}
