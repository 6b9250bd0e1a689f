// A -static-libgcc plugin carries an unwinder of its own, whose accessors read uncoil's contexts
// and whose _Unwind_Resume carries on with uncoil's throws.
//
// REQUIRES: static-libs
// RUN: %cxx -O2 -fPIC %include -c %root/abi-tests/interop/languages/Inputs/plugin.cc -o %t.plugin.o
// RUN: %cc -O2 -fPIC -fexceptions -c %support/c-frame.c -o %t.frame.o
// RUN: %cxx -shared %t.plugin.o %t.frame.o -static-libgcc -o %t.libgcc.so
// RUN: %cxx -shared %t.plugin.o %t.frame.o -static-libgcc -static-libstdc++ \
// RUN:   -Wl,--exclude-libs=ALL -o %t.runtime.so
// RUN: nm -D %t.libgcc.so %t.runtime.so | not grep _Unwind_
// RUN: %cxx -O2 %include -c %s -o %t.o && %cxx %t.o -o %t.unmodified && %cxx %t.o %link -o %t.linked
// RUN: %preloaded %t.unmodified %t.libgcc.so | FileCheck %s
// RUN: %preloaded %t.unmodified %t.runtime.so | FileCheck %s
// RUN: %unwound %t.linked %t.libgcc.so | FileCheck %s
// RUN: %unwound %t.linked %t.runtime.so | FileCheck %s

#include <dlfcn.h>

#include "ending-threads.h"

static void *plugin;

template <typename Argument> static void call(const char *name, Argument argument) {
  reinterpret_cast<void (*)(Argument)>(dlsym(plugin, name))(argument);
}

static void fail() {
  throw 1;
}

static void catch_from(void (*body)()) {
  try {
    Noisy local{"host"};
    body();
  } catch (int value) {
    printf("the host caught %d\n", value);
  }
}

int main(int, char **argv) {
  plugin = dlopen(argv[1], RTLD_NOW);

  // CHECK:      C cleanup
  // CHECK-NEXT: ~host
  // CHECK-NEXT: the host caught 1
  catch_from([] { call("through_c", fail); });

  // CHECK-NEXT: ~plugin caller
  // CHECK-NEXT: ~host
  // CHECK-NEXT: the host caught 1
  catch_from([] { call("plugin_call", fail); });

  // CHECK-NEXT: the plugin caught 1
  call("plugin_catch", fail);

  // CHECK-NEXT: ~plugin thrower
  // CHECK-NEXT: ~host
  // CHECK-NEXT: the host caught 2
  catch_from([] { call("plugin_throw", 2); });

  // CHECK-NEXT: ~waiting
  // CHECK-NEXT: ~plugin caller
  // CHECK-NEXT: ~outermost
  // CHECK-NEXT: cancelled
  run_thread([] { call("plugin_call", wait_to_be_cancelled); }, true);

  // CHECK-NEXT: ~exiting
  // CHECK-NEXT: C cleanup
  // CHECK-NEXT: ~outermost
  // CHECK-NEXT: exited
  run_thread([] { call("through_c", exit_thread); }, false);
}
