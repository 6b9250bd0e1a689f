/* Parks beneath generated code: a built function among thousands, a table from __register_frame,
   and, if asked, a provider's range beneath both. Prints its own view first. */
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include <uncoil/inspect.h>
#include <uncoil/jit.h>

#include "park.h"

void __register_frame(const void *table);

enum { SLOT = 16, SLOTS = 3000, BUILT = 1234, TABLE = SLOTS, PROVIDED = SLOTS + 1 };
typedef void (*function)(void);
static uint8_t *code;

/* push %rbx; call *%rdi; pop %rbx; ret. No frame pointer, so no guess could pass it. */
static const uint8_t call_argument[] = {0x53, 0xff, 0xd7, 0x5b, 0xc3};

static void call_through(size_t slot, function callee) {
  ((void (*)(function))(code + slot * SLOT))(callee);
}

static void build(size_t slot, const char *name) {
  uncoil_jit_builder *builder = uncoil_jit_begin(name);
  uncoil_jit_push(builder, 1, UNCOIL_RBX);
  uncoil_jit_pop(builder, 4, UNCOIL_RBX);
  assert(uncoil_jit_commit(builder, code + slot * SLOT, sizeof call_argument) == UNCOIL_OK);
}

static void register_table(void) {
  static struct __attribute__((packed)) {
    uint8_t cie[20];
    uint32_t length, cie_pointer;
    uint64_t start, size;
    uint8_t rules[8];
    uint32_t terminator;
  } table = {{16, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0x78, 16, 0x0c, 7, 8, 0x90, 1},
             28,
             24,
             0,
             sizeof call_argument,
             {0x41, 0x0e, 16, 0x83, 2, 0x43, 0x0e, 8},
             0};
  table.start = (uintptr_t)code + TABLE * SLOT;
  __register_frame(&table);
}

static uncoil_status refuse_to_step(void *data, const uncoil_provider_frame *frame,
                                    uncoil_registers *caller) {
  (void)data, (void)frame, (void)caller;
  return UNCOIL_PROVIDER_FAILED;
}

static FRAME void innermost(void) {
  char line[256];
  uncoil_process *self = uncoil_process_open_self(NULL, NULL);
  const uintptr_t caller = (uintptr_t)__builtin_return_address(0);
  uncoil_format_location(uncoil_process_locate(self, caller, true), line, sizeof line);
  fprintf(stderr, "own view: %s\n", line);
  park();
  NO_TAIL_CALL;
}

static FRAME void call_built(void) {
  call_through(BUILT, innermost);
  NO_TAIL_CALL;
}

static FRAME void call_table(void) {
  call_through(TABLE, call_built);
  NO_TAIL_CALL;
}

int main(int argc, char **argv) {
  code = mmap(NULL, (PROVIDED + 1) * SLOT, PROT_READ | PROT_WRITE | PROT_EXEC,
              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (size_t slot = 0; slot <= PROVIDED; slot++)
    memcpy(code + slot * SLOT, call_argument, sizeof call_argument);
  for (size_t i = 0; i < SLOTS; i++) {
    char name[32];
    const size_t slot = i * 7 % SLOTS;
    snprintf(name, sizeof name, "method %zu", slot);
    build(slot, name);
  }
  assert(uncoil_jit_remove(code + BUILT * SLOT) == UNCOIL_OK);
  build(BUILT, "recompiled method");
  register_table();
  const uncoil_provider provider = {.size = sizeof provider, .step = refuse_to_step};
  assert(uncoil_jit_add_provider(code + PROVIDED * SLOT, SLOT, "trampoline", &provider) ==
         UNCOIL_OK);

  if (argc > 1 && strcmp(argv[1], "provider") == 0)
    call_through(PROVIDED, call_table);
  else
    call_table();
  return 1;
}
