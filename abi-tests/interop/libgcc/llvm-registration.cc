// A JIT on shared libc++ registers by LLVM's calls, or by __register_frame. Throws then pass its code,
// and so does the cursor of LLVM's libunwind, which is still in the process.
//
// REQUIRES: libcxx, x86_64
// RUN: clang++ -O1 -stdlib=libc++ %include %s -l:libunwind.so.1 -o %t
// RUN: %preloaded %t | FileCheck %s --check-prefixes=CHECK,LLVM
// RUN: %unwound LD_PRELOAD=%build/libuncoil.so.1 %t | FileCheck %s --check-prefixes=CHECK,LLVM
//
// Without LLVM's library, also where libgcc_s comes first and so does the throwing.
// RUN: %cxx -O1 %include %s %link -o %t.ours && %unwound %t.ours | FileCheck %s
// RUN: env LD_PRELOAD=%system_libgcc %t.ours | FileCheck %s
//
// CHECK:     one FDE: caught, then gone
// LLVM-SAME: LLVM's cursor passed, then stopped
// CHECK:     section: caught, then gone
// LLVM-SAME: LLVM's cursor passed, then stopped
// CHECK:     __register_frame: caught, then gone
// LLVM-SAME: LLVM's cursor passed, then stopped
// LLVM:      the next FDE: not registered
#include "../../jit/Inputs/tables.h"

extern "C" {
__attribute__((weak)) void __unw_add_dynamic_fde(void *), __unw_remove_dynamic_fde(void *);
__attribute__((weak)) void __unw_add_dynamic_eh_frame_section(void *);
__attribute__((weak)) void __unw_remove_dynamic_eh_frame_section(void *);
__attribute__((weak)) int unw_getcontext(void *), unw_init_local(void *, void *), unw_step(void *);
}

static int steps;

static void count_steps() {
  alignas(16) static char context[4096], cursor[4096];
  unw_getcontext(context);
  unw_init_local(cursor, context);
  for (steps = 0; unw_step(cursor) > 0;)
    steps++;
}

static const char *llvms_walk(uint8_t *code) {
  ((relay)code)(count_steps);
  return steps > 2 ? "passed" : "stopped";
}

static void report(const char *title, uint8_t *code, void *table, void (*add)(void *),
                   void (*remove)(void *)) {
  add(table);
  const bool is_caught = throws_through((relay)code);
  const char *before = unw_step != nullptr ? llvms_walk(code) : nullptr;
  remove(table);
  printf("%s: %s, then %s", title, is_caught ? "caught" : "missed",
         fde_of(code) == nullptr ? "gone" : "still there");
  if (before != nullptr)
    printf("; LLVM's cursor %s, then %s", before, llvms_walk(code));
  puts("");
}

int main() {
  uint8_t *code = map_code(4096);
  // LLVM 14 reads a section until a record fails to parse.
  static struct {
    Section<2> section;
    uint8_t zeros[64];
  } padded;
  Section<2> &section = padded.section;
  section.generate(code);
  report("one FDE", code, section.fdes, __unw_add_dynamic_fde, __unw_remove_dynamic_fde);
  report("section", code, &section, __unw_add_dynamic_eh_frame_section,
         __unw_remove_dynamic_eh_frame_section);
  report("__register_frame", code, section.fdes, __register_frame, __deregister_frame);
  __unw_add_dynamic_fde(section.fdes);
  printf("the next FDE: %sregistered\n", fde_of(code + RELAY_STRIDE) == nullptr ? "not " : "");
}
