// Runs a plugin's `main`.
#include <dlfcn.h>
#include <stdio.h>

// The program's only thread-local storage, which ends at the thread pointer. See fix_tls_offsets.py.
_Thread_local _Alignas(64) char lent_to_luajit[64];

int main(int argc, char **argv) {
  void *plugin = dlopen(argv[argc - 1], RTLD_NOW);
  return plugin ? ((int (*)(void))dlsym(plugin, "main"))() : puts(dlerror());
}
