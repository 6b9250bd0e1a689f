// Exceptions out of, through and into a plugin, which is then unloaded and loaded again.
//
// RUN: %each_toolchain %S/Inputs/plugin.cc
// CHECK:      ~plugin thrower
// CHECK-NEXT: the host caught 1
// CHECK-NEXT: ~plugin caller
// CHECK-NEXT: the host caught 2
// CHECK-NEXT: the plugin caught 2
// CHECK-NEXT: the host caught the plugin's own type

#include <dlfcn.h>
#include <exception>
#include <stdio.h>

#include "Inputs/rounds.h"

static void fail() {
  throw 2;
}

static void *plugin;

template <typename Argument> static void call(const char *name, Argument argument) {
  try {
    reinterpret_cast<void (*)(Argument)>(dlsym(plugin, name))(argument);
  } catch (int value) {
    printf("the host caught %d\n", value);
  } catch (const std::exception &) {
    // Now the type is the plugin's, but none of the frames is.
    try {
      throw;
    } catch (const std::exception &error) {
      printf("the host caught %s\n", error.what());
    }
  }
}

static void scenario() {
  call("plugin_throw", 1);
  call("plugin_call", fail);
  call("plugin_catch", fail);
  call("plugin_throw_own_type", 0);
}

int main(int, char **argv) {
  for (int load = 0; load < 2; load++) {
    plugin = dlopen(argv[1], RTLD_LAZY);
    in_rounds(scenario);
    dlclose(plugin);
    if (dlopen(argv[1], RTLD_LAZY | RTLD_NOLOAD) != nullptr) {
      fputs("the plugin is still loaded\n", stderr);
      return 1;
    }
  }
}
