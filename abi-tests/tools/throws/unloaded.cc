// A library is named after it has been unloaded, replaced at the same address and path, and deleted.
// One that was overwritten gets no names, rather than wrong ones. A throw from a constructor that
// runs before uncoil's is counted.
//
// REQUIRES: libdw
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: for name in first other third; do \
// RUN:   echo "struct ${name}_error {}; void $name() { throw ${name}_error(); } \
// RUN:         extern \"C\" void enter() { $name(); }" >$name.cc && \
// RUN:   %cxx -g -shared -fPIC -Wl,--build-id=none $name.cc -o $name.so || exit; \
// RUN: done
// RUN: %cxx -g %s -o host
// RUN: %throws --json -o report sh -c './host first.so other.so third.so && cp host plugin.so; rm host'
// RUN: %sites report | FileCheck %s
// CHECK:      1 first_error, thrown first():1, caught main:
// CHECK-NEXT: 1 other_error, thrown other():1, caught main:
// CHECK-NEXT: 1 third_error, thrown None:None, caught main:
// CHECK-NEXT: total 3
// CHECK-NEXT: problem: {{.*}}/plugin.so: no names
//
// RUN: echo 'static int early = [] { try { throw 1; } catch (int) {} return 0; }();' >early.cc
// RUN: %cxx -shared -fPIC early.cc -o early.so && %cxx %s -Wl,--no-as-needed ./early.so -o host
// RUN: %throws --keep-libgcc ./host 2>&1 | grep 'Total: 1 throw '
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

int main(int count, char **argv) {
  for (int i = 1; i < count; i++) {
    rename(argv[i], "plugin.so");
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    try {
      reinterpret_cast<void (*)()>(dlsym(plugin, "enter"))();
    } catch (...) {
    }
    dlclose(plugin);
  }
}
