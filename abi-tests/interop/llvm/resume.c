// unw_set_reg changes the cursor alone, and unw_resume goes on from it. The program says the same on
// our shared library, on our archive and on LLVM's library.
//
// REQUIRES: x86_64
// RUN: %with_header -O2 %s %ours -o %t
// RUN: %on_ours %t | FileCheck %s
// RUN: if test -e %theirs; then %t | FileCheck %s; fi
// RUN: %with_header -O2 %s -static -L%build/llvm -lunwind -o %t && %unwound --walks %t | FileCheck %s

// CHECK:      set and return: 5
// CHECK-NEXT: set and resume: 33
// CHECK-NEXT: landing pad: 1022
// CHECK-NEXT: on another stack

#include <libunwind.h>
#include <stdio.h>
#include <stdlib.h>

#include "require.h"

/* hold(f) calls f with 5 in %rbx and two words of arguments pushed, and returns %rbx + %rax. Its
   landing pad adds %rdx and 1000, and expects those words to be gone. */
long hold(long (*callee)(void));
extern const char hold_pad[];
__asm__(".text\n"
        "hold: .cfi_startproc\n"
        "  push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16\n"
        "  mov $5, %ebx\n"
        "  sub $16, %rsp; .cfi_def_cfa_offset 32; .cfi_escape 0x2e, 16\n"
        "  call *%rdi\n"
        "  add $16, %rsp; .cfi_def_cfa_offset 16; .cfi_escape 0x2e, 0\n"
        "  jmp 1f\n"
        "hold_pad: lea 1000(%rax, %rdx), %rax\n"
        "1: add %rbx, %rax\n"
        "  pop %rbx; .cfi_def_cfa_offset 8\n"
        "  ret; .cfi_endproc\n");

static enum { RETURN, RESUME, LAND, SWITCH } action;
static _Alignas(16) char other_stack[1 << 16];

static void start_task(const char *text) {
  REQUIRE((char *)__builtin_frame_address(0) == other_stack + sizeof other_stack - 16);
  puts(text);
  exit(0);
}

static void set(unw_cursor_t *cursor, unw_regnum_t number, unw_word_t value) {
  REQUIRE(unw_set_reg(cursor, number, value) == UNW_ESUCCESS);
}

static long change_holder(void) {
  __asm__ volatile("movl $99, %%ebx" ::: "rbx");
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  REQUIRE(unw_init_local(&cursor, &context) == UNW_ESUCCESS && unw_step(&cursor) == 1);
  set(&cursor, UNW_X86_64_RBX, 11);
  set(&cursor, UNW_X86_64_RAX, action == LAND ? 7 : 22);
  if (action == RETURN)
    return 0;
  if (action == LAND) {
    set(&cursor, UNW_X86_64_RDX, 4);
    set(&cursor, UNW_REG_IP, (unw_word_t)hold_pad);
  } else if (action == SWITCH) {
    set(&cursor, UNW_X86_64_RDI, (unw_word_t) "on another stack");
    set(&cursor, UNW_REG_IP, (unw_word_t)start_task);
    set(&cursor, UNW_REG_SP, (unw_word_t)other_stack + sizeof other_stack - 8);
  }
  unw_resume(&cursor);
  _exit(1);
}

int main(void) {
  printf("set and return: %ld\n", hold(change_holder));
  action = RESUME;
  printf("set and resume: %ld\n", hold(change_holder));
  action = LAND;
  printf("landing pad: %ld\n", hold(change_holder));
  action = SWITCH;
  return (int)hold(change_holder);
}
