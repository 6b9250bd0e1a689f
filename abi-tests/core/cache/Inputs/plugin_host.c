/* usage: plugin_host PLUGIN [deep]
   Runs the plugin's main function. With `deep`, the plugin prefers its own definitions. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
  void *plugin = dlopen(argv[1], RTLD_NOW | (argc > 2 ? RTLD_DEEPBIND : 0));
  if (!plugin) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  return ((int (*)(void))dlsym(plugin, "main"))();
}
