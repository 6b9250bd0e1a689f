// Registered code is unwound by the table that it has now, although the code and the table lie where
// others did. A table that is registered over a module's own code takes precedence while it lasts.
//
// RUN: %cc -c -DFRAME=56 -DPAD=1 -Dlookalike=small %inputs/lookalike.S -o %t.small.o
// RUN: %cc -c -DFRAME=88 -DPAD=1 -Dlookalike=large %inputs/lookalike.S -o %t.large.o
// RUN: %cc -shared -DFRAME=56 -DPAD=1 %inputs/lookalike.S -o %t.so
// RUN: %cxx -O1 -c %s -o %t.o
// RUN: %cxx %t.o %t.small.o %t.large.o -o %t
// RUN: %t %t.so | FileCheck %s
// RUN: %preloaded %t %t.so | FileCheck %s
// RUN: %cxx %t.o %t.small.o %t.large.o %link -o %t.linked
// RUN: %unwound %t.linked %t.so | FileCheck %s
#include <dlfcn.h>

#include "Inputs/lookalike_table.h"

extern "C" Lookalike small, large;

static LookalikeTable table;

static void print_pads_with_table(Lookalike *function, int frame, int pad) {
  table.add(function, frame, pad);
  print_pads(function);
  table.remove();
}

static void override_module(Lookalike *function) {
  print_pads(function);
  print_pads_with_table(function, 56, 2);
  print_pads(function);
}

int main(int, char **argv) {
  // CHECK-COUNT-3: pad1 pad1 pad1
  print_pads_with_table(copy_code(small), 56, 1);
  print_pads_with_table(copy_code(large), 88, 1);
  print_pads_with_table(copy_code(small), 56, 1);
  // CHECK-NEXT: pad2 pad2 pad2
  print_pads_with_table(copy_code(small), 56, 2);
  // CHECK-NEXT: pad0 pad0 pad0
  print_pads_with_table(copy_code(small), 56, 0);

  // CHECK-NEXT: pad1 pad1 pad1
  // CHECK-NEXT: pad2 pad2 pad2
  // CHECK-NEXT: pad1 pad1 pad1
  override_module(small);

  // CHECK-NEXT: pad1 pad1 pad1
  // CHECK-NEXT: pad2 pad2 pad2
  // CHECK-NEXT: pad1 pad1 pad1
  override_module(reinterpret_cast<Lookalike *>(dlsym(dlopen(argv[1], RTLD_NOW), "lookalike")));

  // No counter of changes may wrap round and revive a site.
  // CHECK-NEXT: pad1 pad1 pad1
  // CHECK-NEXT: pad2 pad2 pad2
  Lookalike *const copy = copy_code(small);
  print_pads_with_table(copy, 56, 1);
  for (int i = 1; i < 1 << 16; i++) {
    table.add(copy, 56, 0);
    table.remove();
  }
  print_pads_with_table(copy, 56, 2);
}
