// Exceptions out of, through and into a plugin, which is then unloaded and loaded again.
//
// RUN: %each_toolchain %S/Inputs/plugin.cc
// CHECK:      ~plugin thrower
// CHECK-NEXT: the host caught 1
// CHECK-NEXT: ~plugin caller
// CHECK-NEXT: the host caught 2
// CHECK-NEXT: the plugin caught 2
// CHECK-NEXT: unloaded
// CHECK-NEXT: ~plugin thrower
// CHECK-NEXT: the host caught 1
// CHECK-NEXT: ~plugin caller
// CHECK-NEXT: the host caught 2
// CHECK-NEXT: the plugin caught 2
// CHECK-NEXT: unloaded

#include <dlfcn.h>
#include <stdio.h>

static void fail() {
  throw 2;
}

template <typename Argument> static void call(void *plugin, const char *name, Argument argument) {
  try {
    reinterpret_cast<void (*)(Argument)>(dlsym(plugin, name))(argument);
  } catch (int value) {
    printf("the host caught %d\n", value);
  }
}

int main(int, char **argv) {
  for (int round = 0; round < 2; round++) {
    void *plugin = dlopen(argv[1], RTLD_LAZY);
    call(plugin, "plugin_throw", 1);
    call(plugin, "plugin_call", fail);
    call(plugin, "plugin_catch", fail);
    dlclose(plugin);
    puts(dlopen(argv[1], RTLD_LAZY | RTLD_NOLOAD) ? "still loaded" : "unloaded");
  }
}
