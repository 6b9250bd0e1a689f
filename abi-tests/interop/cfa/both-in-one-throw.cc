// A psABI personality and a GCC one each get their own meaning in a single throw, cold and warm.
//
// RUN: %compile_probe -o %t.o && %cc -shared %t.o -lgcc_s -o %t.so
// RUN: %cxx -O2 %include %s %t.o %link -o %t
// RUN: %unwound %t %t.so 2>&1 | FileCheck %s
// RUN: %preloaded %t %t.so 2>&1 | FileCheck %s
// CHECK:      built for libgcc: personality gcc gcc
// CHECK-NEXT: built for uncoil: personality psabi psabi
// CHECK-NEXT: built for libgcc: personality gcc gcc
// CHECK-NEXT: built for uncoil: personality psabi psabi
// CHECK-NEXT: uncoil: 2 throws

#include <dlfcn.h>

#include "cfa-probe.h"

static void *plugin;

#define IN_PLUGIN(function) reinterpret_cast<decltype(&(function))>(dlsym(plugin, #function))

int main(int, char **argv) {
  plugin = dlopen(argv[1], RTLD_NOW);
  for (int round = 0; round < 2; round++) {
    try {
      probe_call([] { IN_PLUGIN(probe_call)([] { throw 1; }); });
    } catch (int) {
      IN_PLUGIN(probe_report)("built for libgcc");
      probe_report("built for uncoil");
    }
  }
}
