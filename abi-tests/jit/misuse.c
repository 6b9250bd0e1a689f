// Each misuse gives the status that names it, and registers nothing.
// RUN: %cc -O1 %include %s %link -o %t && %t | FileCheck %s
#include "Inputs/generated.h"

enum { SIZE = 32 };
static uint8_t code[4 * SIZE];
static uncoil_jit_builder *b;
static int refusals;

static bool is_registered(const uint8_t *address) {
  char name[2];
  return uncoil_jit_name(address, name, sizeof name, NULL) == UNCOIL_OK;
}

#define REFUSED(status, ...)                                                                       \
  do {                                                                                             \
    b = uncoil_jit_begin("f");                                                                     \
    __VA_ARGS__;                                                                                   \
    REQUIRE(uncoil_jit_commit(b, code, SIZE) == (status) && !is_registered(code));                 \
    refusals++;                                                                                    \
  } while (0)

static void cleanup(size_t begin, size_t end, size_t pad) {
  uncoil_jit_landing_pad(b, begin, end, pad, UNCOIL_PAD_CLEANUP);
}

static void offsets(void) {
  const uncoil_status order = UNCOIL_OFFSET_OUT_OF_ORDER, range = UNCOIL_OFFSET_OUT_OF_RANGE;
  REFUSED(order, uncoil_jit_allocate(b, 4, 8), uncoil_jit_push(b, 3, UNCOIL_RBX));
  REFUSED(order, uncoil_jit_line(b, 4, "a", 1), uncoil_jit_line(b, 3, "a", 2));
  REFUSED(order, cleanup(4, 8, 20), cleanup(7, 9, 20));
  REFUSED(order, cleanup(4, 4, 20));
  REFUSED(range, uncoil_jit_allocate(b, SIZE + 1, 8));
  REFUSED(range, uncoil_jit_allocate(b, (size_t)1 << 32, 8));
  REFUSED(range, uncoil_jit_line(b, SIZE, "a", 1));
  REFUSED(range, cleanup(4, SIZE + 1, 20));
  REFUSED(range, cleanup(SIZE_MAX, 0, 20));
  REFUSED(range, cleanup(4, 8, SIZE), cleanup(8, 9, 20));
  REFUSED(range, cleanup(4, 8, 0));
}

static void registers(void) {
  const uncoil_status unknown = UNCOIL_UNKNOWN_REGISTER;
  REFUSED(unknown, uncoil_jit_push(b, 1, UNCOIL_REGISTER_COUNT));
  REFUSED(unknown, uncoil_jit_push(b, 1, UNCOIL_RSP));
  REFUSED(unknown, uncoil_jit_pop(b, 1, (uncoil_register)-1));
  REFUSED(unknown, uncoil_jit_save(b, 1, (uncoil_register)35, -16));
  REFUSED(unknown, uncoil_jit_restore(b, 1, UNCOIL_RSP));
  REFUSED(unknown, uncoil_jit_set_frame_register(b, 1, UNCOIL_RIP, 0));
  REFUSED(unknown, uncoil_jit_set_cfa(b, 1, UNCOIL_RIP, 0));
  REFUSED(unknown, uncoil_jit_set_cfa_indirect(b, 1, (uncoil_register)99, 0, 0));
  /* The first error is the one that is kept. */
  REFUSED(unknown, uncoil_jit_push(b, 9, UNCOIL_RIP), uncoil_jit_allocate(b, 1, 8));
}

static void shapes(void) {
  const uncoil_status bad = UNCOIL_BAD_FRAME_SHAPE;
  REFUSED(bad, uncoil_jit_pop(b, 1, UNCOIL_RBX));
  REFUSED(bad, uncoil_jit_push(b, 1, UNCOIL_RBX), uncoil_jit_pop(b, 2, UNCOIL_RBP));
  REFUSED(bad, uncoil_jit_allocate(b, 1, 8), uncoil_jit_allocate(b, 2, -16));
  REFUSED(bad, uncoil_jit_allocate(b, 1, INT32_MAX));
  REFUSED(bad, uncoil_jit_save(b, 1, UNCOIL_RBX, -12));
  REFUSED(bad, uncoil_jit_restore(b, 1, UNCOIL_RBX));
  REFUSED(bad, uncoil_jit_reset_stack(b, 1, 0));
  REFUSED(bad, uncoil_jit_set_cfa(b, 1, UNCOIL_RBX, -3));
  REFUSED(bad, uncoil_jit_set_cfa(b, 1, UNCOIL_RSP, -8));
  REFUSED(bad, uncoil_jit_end_epilogue(b, 1));
  REFUSED(bad, uncoil_jit_begin_epilogue(b));
  REFUSED(bad, uncoil_jit_begin_epilogue(b), uncoil_jit_begin_epilogue(b),
          uncoil_jit_end_epilogue(b, 1));
}

static bool any(struct _Unwind_Exception *exception, const void *pad) {
  return exception != pad;
}

static void arguments(void) {
  const uncoil_status invalid = UNCOIL_INVALID_ARGUMENT;
  REFUSED(invalid, uncoil_jit_line(b, 0, NULL, 1));
  REFUSED(invalid, uncoil_jit_line(b, 0, "", 1));
  REFUSED(invalid, uncoil_jit_line(b, 0, "a", 0));
  REFUSED(invalid, uncoil_jit_set_cfa_expression(b, 0, NULL, 1));
  REFUSED(invalid, uncoil_jit_set_cfa_expression(b, 0, code, 0));
  REFUSED(invalid, uncoil_jit_landing_pad(b, 1, 2, 3, (uncoil_pad_kind)4));
  REFUSED(invalid, uncoil_jit_set_personality(b, NULL, NULL));
  REFUSED(invalid, uncoil_jit_set_personality(b, abort, code), cleanup(1, 2, 3));
  REFUSED(invalid, uncoil_jit_set_personality(b, abort, NULL), uncoil_jit_set_catch_filter(b, any));
  REQUIRE(uncoil_jit_commit(uncoil_jit_begin(NULL), code, SIZE) == invalid);
  REQUIRE(uncoil_jit_commit(uncoil_jit_begin("f"), NULL, SIZE) == invalid);
  REQUIRE(uncoil_jit_commit(uncoil_jit_begin("f"), code, 0) == invalid);
  REQUIRE(uncoil_jit_commit(uncoil_jit_begin("f"), code, (size_t)1 << 31) == invalid);
  REQUIRE(uncoil_jit_commit(uncoil_jit_begin("f"), (void *)UINTPTR_MAX, 2) == invalid);
  REQUIRE(uncoil_jit_enable_gdb(4097) == invalid);
  REQUIRE(uncoil_jit_name(code, NULL, 1, NULL) == invalid);
  REQUIRE(uncoil_jit_frame_name(NULL, (char *)code, 1) == invalid);
  uncoil_jit_discard(NULL);
}

static uncoil_status add(const uint8_t *start, size_t size) {
  return uncoil_jit_commit(uncoil_jit_begin("f"), start, size);
}

static void overlaps(void) {
  const uint8_t *live = code + SIZE;
  REQUIRE_OK(add(live, SIZE));
  REQUIRE(add(live, SIZE) == UNCOIL_OVERLAP);
  REQUIRE(add(live + 1, 1) == UNCOIL_OVERLAP);
  REQUIRE(add(code, SIZE + 1) == UNCOIL_OVERLAP);
  REQUIRE(add(live + SIZE - 1, SIZE) == UNCOIL_OVERLAP);
  REQUIRE(add(code, sizeof code) == UNCOIL_OVERLAP);
  REQUIRE(!is_registered(live - 1) && is_registered(live) && !is_registered(live + SIZE));
  REQUIRE(uncoil_jit_remove(live + 1) == UNCOIL_NOT_REGISTERED);
  REQUIRE(uncoil_jit_remove(NULL) == UNCOIL_NOT_REGISTERED);
  REQUIRE(uncoil_jit_remove_provider(live) == UNCOIL_NOT_REGISTERED);
  REQUIRE_OK(add(live + SIZE, SIZE));
  REQUIRE_OK(uncoil_jit_remove(live));
  REQUIRE(uncoil_jit_remove(live) == UNCOIL_NOT_REGISTERED);
  REQUIRE_OK(add(code, SIZE + SIZE));
}

static uncoil_status step(void *data, const uncoil_provider_frame *frame,
                          uncoil_registers *caller) {
  (void)data, (void)frame, (void)caller;
  return UNCOIL_END_OF_STACK;
}

static void providers(void) {
  const uncoil_status invalid = UNCOIL_INVALID_ARGUMENT;
  const uncoil_provider good = {sizeof good, .step = step};
  const uncoil_provider unsized = {.step = step}, idle = {.size = sizeof idle};
  REQUIRE(uncoil_jit_add_provider(code, SIZE, "p", NULL) == invalid);
  REQUIRE(uncoil_jit_add_provider(code, SIZE, "p", &unsized) == invalid);
  REQUIRE(uncoil_jit_add_provider(code, SIZE, "p", &idle) == invalid);
  REQUIRE(uncoil_jit_add_provider(code, SIZE, NULL, &good) == invalid);
  REQUIRE(uncoil_jit_add_provider(code, 0, "p", &good) == invalid);
  REQUIRE(!is_registered(code));
  REQUIRE_OK(uncoil_jit_add_provider(code, SIZE, "p", &good));
  REQUIRE(uncoil_jit_add_provider(code + SIZE - 1, SIZE, "p", &good) == UNCOIL_OVERLAP);
  REQUIRE(add(code, 1) == UNCOIL_OVERLAP);
  REQUIRE(uncoil_jit_remove(code) == UNCOIL_NOT_REGISTERED);
  REQUIRE_OK(uncoil_jit_remove_provider(code));
}

int main(void) {
  offsets();
  registers();
  shapes();
  arguments();
  providers();
  overlaps();
  printf("%d descriptions refused\n", refusals); // CHECK: 41 descriptions refused
  return 0;
}
