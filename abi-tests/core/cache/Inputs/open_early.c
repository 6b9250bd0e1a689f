/* A library whose constructor opens ./plugin.so, before uncoil's own constructor can run. */
#include <dlfcn.h>

void *opened_early;

__attribute__((constructor)) static void open_early(void) {
  opened_early = dlopen("./plugin.so", RTLD_NOW);
}
