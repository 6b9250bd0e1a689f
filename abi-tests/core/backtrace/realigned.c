// Array backtraces have a shortcut through a frame that GCC has realigned. Whatever is in the slot
// where it keeps its CFA, they give what the cursor does.
//
// RUN: %compile -O1 %s %link -o %t && %unwound --walks %t

#include "Inputs/walks.h"

/* Adds `error` to the saved CFA, and calls `callee`. */
void realigned(void (*callee)(void), uint64_t error);
__asm__(".text\n"
        "realigned: .cfi_startproc\n"
        "  lea 8(%rsp), %r10; .cfi_def_cfa %r10, 0\n"
        "  and $-64, %rsp; push -8(%r10); push %rbp; mov %rsp, %rbp\n"
        "  .cfi_escape 0x10, 6, 2, 0x76, 0\n" /* %rbp is at %rbp. */
        "  push %r10; add %rsi, %r10; push %r10\n"
        "  .cfi_escape 0x0f, 3, 0x76, 0x70, 0x06\n" /* The CFA is at %rbp - 16. */
        "  call *%rdi\n"
        "  mov -8(%rbp), %r10; .cfi_def_cfa %r10, 0\n"
        "  leave; .cfi_restore %rbp\n"
        "  lea -8(%r10), %rsp; .cfi_def_cfa %rsp, 8\n"
        "  ret; .cfi_endproc\n");

static int count;

static void compare(void) {
  for (volatile int round = 0; round < 3; round++) {
    void *addresses[CAPACITY];
    count = uncoil_backtrace(addresses, CAPACITY);
    uncoil_cursor cursor;
    REQUIRE(uncoil_cursor_init(&cursor) == UNCOIL_OK);
    for (int i = 1; i < count; i++) {
      REQUIRE(uncoil_cursor_step(&cursor) == UNCOIL_OK);
      REQUIRE(uncoil_cursor_address(&cursor) == (uint64_t)addresses[i]);
    }
    REQUIRE(uncoil_cursor_step(&cursor) != UNCOIL_OK);
  }
}

int main(void) {
  const uint64_t sp = (uint64_t)__builtin_frame_address(0);
  realigned(compare, 0);
  REQUIRE(count > 4);
  const uint64_t errors[] = {4096 - sp, UINT64_C(1) << 40, UINT64_C(1) << 63, -sp - 4096};
  for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
    realigned(compare, errors[i]);
    REQUIRE(count == 2);
  }
}
