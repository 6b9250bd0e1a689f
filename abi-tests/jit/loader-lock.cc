// A thread may register while it holds the loader's lock, as in a callback of dl_iterate_phdr. So the
// registry must never call the loader with its own lock held. Here each such call registers.
// REQUIRES: glibc
// RUN: %cxx -O1 %include %s -rdynamic %link -ldl -o %t && %t | FileCheck %s
// CHECK: registered from within {{[1-9][0-9]*}} calls of the loader
#include "Inputs/tables.h"

#include <dlfcn.h>
#include <unistd.h>

static bool is_watching;
static int calls;

static void register_from_within() {
  static uint32_t empty_table;
  if (!is_watching)
    return;
  is_watching = false;
  __register_frame(&empty_table);
  __deregister_frame(&empty_table);
  calls++;
  is_watching = true;
}

extern "C" {
int find_object(void *address, void *found) __asm__("_dl_find_object");
int find_object(void *address, void *found) {
  static const auto next = (decltype(&find_object))dlsym(RTLD_NEXT, "_dl_find_object");
  register_from_within();
  return next != nullptr ? next(address, found) : -1;
}

int dl_iterate_phdr(void *callback, void *data) {
  static const auto next = (decltype(&dl_iterate_phdr))dlsym(RTLD_NEXT, "dl_iterate_phdr");
  register_from_within();
  return next(callback, data);
}
}

int main() {
  alarm(60);
  uint8_t *code = map_code(4096);
  static Section<3> section;
  section.generate(code);
  is_watching = true;
  __register_frame(&section);
  __deregister_frame(&section);
  __register_frame(section.fdes);
  __deregister_frame(section.fdes);
  add_relay(code, "built", 8);
  REQUIRE_OK(uncoil_jit_remove(code));
  is_watching = false;
  printf("registered from within %d calls of the loader\n", calls);
}
