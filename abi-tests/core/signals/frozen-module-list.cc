// Some programs replace dl_iterate_phdr with a list made at start-up, to be rid of its lock. A
// plugin that is loaded later is not on it.
//
// RUN: %plugin -o %t.so
// RUN: %cxx -O2 %include %s -rdynamic -o %t && %preloaded %t %t.so | FileCheck %s
// CHECK: caught through a plugin that is not listed

#include <link.h>
#include <stdio.h>

#include "Inputs/other-code.h"

static dl_phdr_info modules[32];
static int module_count;

int dl_iterate_phdr(int (*visit)(dl_phdr_info *, size_t, void *), void *data) {
  int result = 0;
  for (int i = 0; i < module_count && result == 0; i++)
    result = visit(&modules[i], sizeof *modules, data);
  return result;
}

int main(int, char **argv) {
  const auto keep = [](dl_phdr_info *module, size_t, void *) {
    modules[module_count++] = *module;
    return 0;
  };
  reinterpret_cast<decltype(&dl_iterate_phdr)>(dlsym(RTLD_NEXT, "dl_iterate_phdr"))(keep, nullptr);
  plugin = new Plugin(argv[1]);
  generated = new Generated;
  generated->define();
  REQUIRE(module_count > 3 && catch_through_other_code([] { throw 1; }));
  puts("caught through a plugin that is not listed");
}
