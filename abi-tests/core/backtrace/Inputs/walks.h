/* A whole walk of a cursor, kept for comparing. */
#ifndef TESTS_WALKS_H
#define TESTS_WALKS_H

#include <stdio.h>
#include <uncoil.h>

#include "require.h"

#define NOINLINE __attribute__((noinline))
/* Keeps the call before it from becoming a jump. */
#define STAY() __asm__ volatile("" ::: "memory")

enum { CAPACITY = 64 };

struct walked_frame {
  uncoil_registers registers;
  uint64_t cfa;
  uncoil_found_by found_by;
};

struct walk {
  int count;
  uncoil_status end;
  struct walked_frame frames[CAPACITY];
};

static inline void walk_from(uncoil_cursor *cursor, struct walk *walk) {
  for (walk->count = 0, walk->end = UNCOIL_OK; walk->end == UNCOIL_OK; walk->count++) {
    REQUIRE(walk->count < CAPACITY);
    struct walked_frame *frame = &walk->frames[walk->count];
    frame->registers = *uncoil_cursor_registers(cursor);
    frame->cfa = uncoil_cursor_cfa(cursor);
    frame->found_by = uncoil_cursor_found_by(cursor);
    REQUIRE(uncoil_cursor_address(cursor) == frame->registers.value[UNCOIL_RIP]);
    REQUIRE(uncoil_cursor_sp(cursor) == frame->registers.value[UNCOIL_RSP]);
    walk->end = uncoil_cursor_step(cursor);
  }
  /* A step that fails leaves the cursor where it was, and fails the same way again. */
  const struct walked_frame *last = &walk->frames[walk->count - 1];
  REQUIRE(memcmp(uncoil_cursor_registers(cursor), &last->registers, sizeof last->registers) == 0);
  REQUIRE(uncoil_cursor_found_by(cursor) == last->found_by);
  REQUIRE(uncoil_cursor_step(cursor) == walk->end);
}

static inline void walk_from_signal(const void *context, struct walk *walk) {
  uncoil_cursor cursor;
  REQUIRE(uncoil_cursor_init_signal(&cursor, context) == UNCOIL_OK);
  walk_from(&cursor, walk);
}

static inline void walk_from_target(const uncoil_registers *registers, const uncoil_target *target,
                                    struct walk *walk) {
  uncoil_cursor cursor;
  REQUIRE(uncoil_cursor_init_target(&cursor, registers, target) == UNCOIL_OK);
  walk_from(&cursor, walk);
}

static inline uint64_t walk_value(const struct walk *walk, int frame, uncoil_register number) {
  REQUIRE(frame < walk->count && (walk->frames[frame].registers.known >> number & 1) != 0);
  return walk->frames[frame].registers.value[number];
}

/* All that `part` says, `whole` says too. */
static inline void require_agreement(const struct walk *part, const struct walk *whole) {
  for (int i = 0; i < part->count; i++) {
    const struct walked_frame *frame = &part->frames[i];
    REQUIRE(frame->found_by == whole->frames[i].found_by);
    REQUIRE(i + 1 == part->count || frame->cfa == whole->frames[i].cfa);
    for (int number = 0; number < UNCOIL_REGISTER_COUNT; number++)
      REQUIRE((frame->registers.known >> number & 1) == 0 ||
              frame->registers.value[number] == walk_value(whole, i, (uncoil_register)number));
  }
}

static inline void require_same_addresses(const struct walk *walk, void *const *addresses,
                                          int count) {
  REQUIRE(count == walk->count);
  for (int i = 0; i < count; i++)
    REQUIRE((uint64_t)addresses[i] == walk_value(walk, i, UNCOIL_RIP));
}

/* Prints how each frame was found, and why the walk ended. */
static inline void print_walk(const char *title, const struct walk *walk) {
  static const char *const ways[] = {"start",    "table",         "signal",
                                     "provider", "frame-pointer", "stack-top"};
  printf("%s:", title);
  for (int i = 0; i < walk->count; i++)
    printf(" %s", ways[walk->frames[i].found_by]);
  printf("; %s\n", uncoil_status_text(walk->end));
}

#endif
