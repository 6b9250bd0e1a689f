// Probes the program itself, and then each plugin that its arguments name.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "cfa-probe.h"

int main(int argc, char **argv) {
  probe("program");
  for (int i = 1; i < argc; i++) {
    void *plugin = dlopen(argv[i], RTLD_NOW);
    if (!plugin)
      return puts(dlerror());
    ((void (*)(const char *))dlsym(plugin, "probe"))(strrchr(argv[i], '/') + 1);
    dlclose(plugin);
  }
}
