// usage: reload between|during [deep:]FILE...
// Loads each file in turn as ./plugin.so, and throws through it. Each replaces the last between two
// throws, or during one that has just left it. With `deep:`, it prefers its own dependencies.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "lookalike.h"

extern "C" void *opened_early __attribute__((weak));

static void require(bool holds, const char *what) {
  if (!holds) {
    std::fprintf(stderr, "the test needs %s\n", what);
    std::exit(1);
  }
}

static Lookalike *replace_plugin(const char *file) {
  static void *plugin, *first_address;
  if (plugin)
    dlclose(plugin);
  const bool deep = std::strncmp(file, "deep:", 5) == 0;
  unlink("plugin.so");
  require(symlink(deep ? file + 5 : file, "plugin.so") == 0, "a link");
  plugin = dlopen("./plugin.so", RTLD_NOW | (deep ? RTLD_DEEPBIND : 0));
  require(plugin != nullptr, "the plugin");
  if (&opened_early && !first_address)
    require(opened_early == plugin && dlclose(opened_early) == 0, "the plugin opened early");

  void *address = dlsym(plugin, "lookalike");
  first_address = first_address ? first_address : address;
  require(address == first_address, "every plugin at the same address");
  return reinterpret_cast<Lookalike *>(address);
}

static void replace_during_throws(char **files) {
  struct Next {
    char **files;
    ~Next() {
      if (*files)
        replace_during_throws(files);
    }
  };
  Lookalike *function = replace_plugin(*files);
  print_pads(function);
  try {
    const Next next{files + 1};
    int pad;
    function(throw_int, &pad, _Unwind_Resume);
  } catch (int) {
  }
}

int main(int, char **argv) {
  if (std::strcmp(argv[1], "during") == 0)
    replace_during_throws(argv + 2);
  else
    for (char **file = argv + 2; *file; file++)
      print_pads(replace_plugin(*file));
}
