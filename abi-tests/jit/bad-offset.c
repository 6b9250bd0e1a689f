// A failed commit says which offset was wrong, and says it in the log too.
// RUN: %cc -O1 %include %s %link -o %t && env UNCOIL_LOG=1 %t 2>&1 | FileCheck %s
// CHECK: uncoil: cannot commit f: at offset 3: {{.*}}
// CHECK: uncoil: cannot commit f: {{[^0-9]*$}}
#include "Inputs/generated.h"

enum { SIZE = 32 };
static uint8_t code[SIZE];

#define BLAMES(offset, ...)                                                                        \
  do {                                                                                             \
    uncoil_jit_builder *b = uncoil_jit_begin("f");                                                 \
    uncoil_jit_push(b, 1, UNCOIL_RBX);                                                             \
    __VA_ARGS__;                                                                                   \
    size_t blamed = 1234;                                                                          \
    REQUIRE(uncoil_jit_commit_explained(b, code, SIZE, &blamed) != UNCOIL_OK);                     \
    REQUIRE(blamed == (offset));                                                                   \
  } while (0)

int main(void) {
  BLAMES(3, uncoil_jit_allocate(b, 4, 8), uncoil_jit_allocate(b, 3, 8),
         uncoil_jit_allocate(b, 2, 8));
  BLAMES(5, uncoil_jit_pop(b, 5, UNCOIL_RBP), uncoil_jit_allocate(b, 6, 8));
  BLAMES(7, uncoil_jit_set_cfa_indirect(b, 7, UNCOIL_RIP, 0, 0));
  BLAMES(33, uncoil_jit_allocate(b, 33, 8), uncoil_jit_line(b, 2, "a", 1));
  BLAMES(32, uncoil_jit_line(b, 32, "a", 1), uncoil_jit_allocate(b, 4, 8));
  BLAMES(40, uncoil_jit_landing_pad(b, 2, 40, 20, UNCOIL_PAD_CLEANUP));
  BLAMES(50, uncoil_jit_landing_pad(b, 2, 4, 50, UNCOIL_PAD_CLEANUP));
  BLAMES(0, uncoil_jit_landing_pad(b, 2, 4, 0, UNCOIL_PAD_CLEANUP));
  BLAMES(9, uncoil_jit_begin_epilogue(b), uncoil_jit_pop(b, 9, UNCOIL_RBX));
  BLAMES(SIZE_MAX, uncoil_jit_set_personality(b, NULL, NULL));

  size_t blamed = 0;
  REQUIRE_OK(uncoil_jit_commit_explained(describe_relay("f", 8), code, SIZE, &blamed));
  REQUIRE(blamed == SIZE_MAX);
  BLAMES(SIZE_MAX, (void)0); /* An overlap. */
  REQUIRE(uncoil_jit_commit_explained(NULL, code, SIZE, NULL) == UNCOIL_NO_MEMORY);
  return 0;
}
