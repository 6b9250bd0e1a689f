// At each instruction of a throw through one plugin, a handler throws and catches through another.
// The two share the caches, and neither may disturb the other.
//
// RUN: %support/build-stepper %t.stepper.o
// RUN: %plugin -DFRAME_BYTES=16 -o %t.outer.so && %plugin -DFRAME_BYTES=64 -o %t.inner.so
// RUN: %cxx -O2 %include %s %t.stepper.o %with_dropin -Wl,-z,now -o %t
// RUN: %t %t.outer.so %t.inner.so | FileCheck %s
// CHECK: {{[1-9][0-9][0-9][0-9]+}} throws within 2

#include <stdio.h>

#include "Inputs/other-code.h"
#include "single-step.h"

static Plugin *inner_plugin;
static void *libc_start;
static long inner_throws;

static void throw_now() {
  throw 1;
}

static void *module_start(void *address) {
  dl_find_object found;
  return _dl_find_object(address, &found) == 0 ? found.dlfo_map_start : nullptr;
}

static void throw_and_catch(ucontext_t *context, step_event) {
  // The C++ runtime takes its exceptions from malloc, which is not reentrant.
  if (module_start(reinterpret_cast<void *>(context->uc_mcontext.gregs[REG_RIP])) == libc_start)
    return;
  int cleanups = 0;
  try {
    inner_plugin->call(throw_now, &cleanups);
  } catch (int) {
    inner_throws++;
  }
  REQUIRE(cleanups == 1);
}

int main(int, char **argv) {
  plugin = new Plugin(argv[1]);
  inner_plugin = new Plugin(argv[2]);
  generated = new Generated;
  generated->define();
  libc_start = module_start(dlsym(RTLD_NEXT, "malloc"));
  single_step_begin(throw_and_catch);
  const int caught = catch_through_other_code(throw_now) + catch_through_other_code(throw_now);
  single_step_end();
  printf("%ld throws within %d\n", inner_throws, caught);
}
