// A cursor passes registered code, and unw_iterate_dwarf_unwind_cache lists it, as LLVM's do.
//
// REQUIRES: x86_64
// RUN: %with_header -O1 -rdynamic %s %ours -o %t
// RUN: %on_ours %t | FileCheck %s
// RUN: if test -e %theirs; then %t | FileCheck %s; fi

// CHECK:      called from main
// CHECK-NEXT: listed: 32 to 47, FDE 120
// CHECK-NEXT: removed
// CHECK-NEXT: no table
// CHECK-NOT:  {{.}}

#include <libunwind.h>
#include <stdio.h>
#include <unwind.h>

#include "../libunwind/Inputs/generated.h"

static struct generated *generated;

static void walk(void) {
  unw_context_t context;
  unw_cursor_t cursor;
  unw_proc_info_t info;
  char name[32];
  unw_getcontext(&context);
  REQUIRE(unw_init_local(&cursor, &context) == UNW_ESUCCESS);
  if (unw_step(&cursor) == 0) {
    puts("no table");
    return;
  }
  REQUIRE(unw_get_proc_info(&cursor, &info) == UNW_ESUCCESS);
  REQUIRE(info.unwind_info == (unw_word_t)&generated->fdes[1] && unw_step(&cursor) == 1);
  REQUIRE(unw_get_proc_name(&cursor, name, sizeof name, &(unw_word_t){0}) == UNW_ESUCCESS);
  printf("called from %s\n", name);
}

static void list(unw_word_t start, unw_word_t end, unw_word_t fde, unw_word_t table) {
  const unw_word_t base = (unw_word_t)generated;
  if (table == fde)
    printf("listed: %lu to %lu, FDE %lu\n", start - base, end - base, fde - base);
}

int main(void) {
  generated = generate();
  __register_frame(&generated->fdes[1]);
  ((generated_function *)generated->code[1])(walk);
  unw_iterate_dwarf_unwind_cache(list);
  __deregister_frame(&generated->fdes[1]);
  puts("removed");
  unw_iterate_dwarf_unwind_cache(list);
  ((generated_function *)generated->code[1])(walk);
}
