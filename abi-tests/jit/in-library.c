// A JIT that is a library linked with -luncoil works whichever unwinder its host has.
// RUN: %cxx -O1 -pthread -shared -fPIC %include %S/Inputs/jit-library.cc %static_link \
// RUN:   -Wl,-rpath,%t.lib -o %t.so
// RUN: mkdir -p %t.lib && ln -sf %build/libuncoil.so.1 %t.lib/
//
// A C++ host, which has libgcc_s before all else; and the same on the drop-in.
// RUN: %cc %s -ldl -Wl,--no-as-needed -lstdc++ -lgcc_s -o %t.cxx && %t.cxx %t.so | FileCheck %s
// RUN: %preloaded %t.cxx %t.so | FileCheck %s
// A C host, alone and after another plugin has bound libstdc++ to libgcc_s.
// RUN: %cc %s -ldl -o %t && %t %t.so | FileCheck %s
// RUN: %t libstdc++.so.6 %t.so | FileCheck %s
// CHECK: 4 cleanups, 2 destructors
#include <dlfcn.h>
#include <err.h>

int main(int argc, char **argv) {
  void *library = 0;
  for (int i = 1; i < argc; i++)
    if ((library = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL)) == 0)
      errx(1, "%s", dlerror());
  ((void (*)(void))dlsym(library, "run_jit"))();
  return 0;
}
