// A sample whose frame is wrong steps over a guard page, and happens to end well. That must not make
// a later sample from the same page believe that the guard can be read.
//
// REQUIRES: x86_64
// RUN: %compile -O2 %s %link -o %t && %unwound --walks %t
#include <sys/mman.h>
#include <ucontext.h>

#include "Inputs/walks.h"

enum { PAGE = 4096 };

/* They only lend their tables: a function at its start, and frames of two pages and of one. */
extern const char no_frame[], large_frame[], small_frame[];
__asm__(".pushsection .text\n"
        "no_frame: .cfi_startproc; nop; .cfi_endproc\n"
        "large_frame: .cfi_startproc; .cfi_def_cfa_offset 8192; nop; .cfi_endproc\n"
        "small_frame: .cfi_startproc; .cfi_def_cfa_offset 4096; nop; .cfi_endproc\n"
        ".popsection");

static int sample(const char *pc, const char *sp) {
  ucontext_t context = {0};
  void *addresses[CAPACITY];
  context.uc_mcontext.gregs[REG_RIP] = (greg_t)pc;
  context.uc_mcontext.gregs[REG_RSP] = (greg_t)sp;
  return uncoil_backtrace_from(&context, addresses, CAPACITY);
}

int main(void) {
  char *stack = mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(stack != MAP_FAILED && mprotect(stack + PAGE, PAGE, PROT_NONE) == 0);
  const char **top = (const char **)(stack + PAGE / 2);
  for (int round = 0; round < 3; round++) {
    *top = large_frame + 1;
    REQUIRE(sample(no_frame, (const char *)top) == 2);
    *top = small_frame + 1;
    REQUIRE(sample(no_frame, (const char *)top) == 2);
  }
}
