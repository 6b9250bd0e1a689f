/* What the tests of generated code share. For C and C++. */
#ifndef TESTS_GENERATED_H
#define TESTS_GENERATED_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <uncoil.h>
#include <uncoil/jit.h>

#include "../../support/require.h"

#define REQUIRE_OK(call) REQUIRE((call) == UNCOIL_OK)

static inline uint8_t *map_code_with(size_t size, int flags) {
  void *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  REQUIRE(code != MAP_FAILED);
  return (uint8_t *)code;
}

static inline uint8_t *map_code(size_t size) {
  return map_code_with(size, 0);
}

struct assembler {
  uint8_t *code;
  size_t size;
};

/* Returns the offset after the bytes. */
static inline size_t emit(struct assembler *a, const void *bytes, size_t size) {
  memcpy(a->code + a->size, bytes, size);
  return a->size += size;
}

#define EMIT(a, bytes) emit(a, bytes, sizeof(bytes) - 1)

/* Through %rax. */
static inline size_t emit_call(struct assembler *a, uintptr_t function) {
  EMIT(a, "\x48\xb8");
  emit(a, &function, sizeof function);
  return EMIT(a, "\xff\xd0");
}

/* A relay calls its argument, from a frame of 8, 24, 40... bytes. */
typedef void (*relay)(void (*callee)(void));
enum {
  RELAY_BYTES = 11,
  RELAY_STRIDE = 16,
  RELAY_ALLOCATED = 4,
  RELAY_CALLED = 6,
  RELAY_FREED = 10
};

static inline relay write_relay(uint8_t *code, uint8_t frame) {
  /* sub $frame, %rsp; call *%rdi; add $frame, %rsp; ret */
  const uint8_t bytes[] = {0x48, 0x83, 0xec, frame, 0xff, 0xd7, 0x48, 0x83, 0xc4, frame, 0xc3};
  return (relay)memcpy(code, bytes, sizeof bytes);
}

static inline uncoil_jit_builder *describe_relay(const char *name, uint8_t frame) {
  uncoil_jit_builder *builder = uncoil_jit_begin(name);
  uncoil_jit_allocate(builder, RELAY_ALLOCATED, frame);
  uncoil_jit_allocate(builder, RELAY_FREED, -frame);
  return builder;
}

static inline relay add_relay(uint8_t *code, const char *name, uint8_t frame) {
  REQUIRE_OK(uncoil_jit_commit(describe_relay(name, frame), code, RELAY_BYTES));
  return write_relay(code, frame);
}

/* Prints the generated frames by name, each run of others as "-", and why the walk ended. */
static inline void print_frames(uncoil_cursor *cursor) {
  uncoil_status status = UNCOIL_OK;
  for (bool was_generated = true; status == UNCOIL_OK; status = uncoil_cursor_step(cursor)) {
    char name[64];
    const bool is_generated =
        uncoil_jit_frame_name(uncoil_cursor_registers(cursor), name, sizeof name) == UNCOIL_OK;
    if (is_generated || was_generated)
      printf("%s ", is_generated ? name : "-");
    was_generated = is_generated;
  }
  printf("(%s)\n", uncoil_status_text(status));
}

static inline void print_stack(void) {
  uncoil_cursor cursor;
  REQUIRE_OK(uncoil_cursor_init(&cursor));
  print_frames(&cursor);
}

/* The same order for the same seed, everywhere. */
static inline void shuffle(uint32_t *items, size_t count, unsigned seed) {
  for (; count > 1; count--) {
    const size_t other = (size_t)rand_r(&seed) % count;
    const uint32_t last = items[count - 1];
    items[count - 1] = items[other];
    items[other] = last;
  }
}

#ifdef __cplusplus
static inline void throw_42() {
  throw 42;
}

static inline bool throws_through(relay function) {
  try {
    function(throw_42);
  } catch (int value) {
    return value == 42;
  }
  return false;
}
#endif

#endif
