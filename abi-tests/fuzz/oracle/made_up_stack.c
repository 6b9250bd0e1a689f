#include "abi-tests/fuzz/oracle/made_up_stack.h"

#include <err.h>
#include <sys/mman.h>

enum { QUARTER_BYTES = 1 << 17, FILLED_BYTES = 4 * QUARTER_BYTES, FRAME_BYTES = 1 << 13 };
#define MAPPED_BYTES ((UINT64_C(1) << 32) + FILLED_BYTES)

struct made_up_stack stack;

uint64_t made_up_word(uint64_t address) {
  const bool is_inside = address >= stack.low && address <= stack.high - SLOT_BYTES;
  return is_inside ? load_word(address) : address * UINT64_C(0x9e3779b97f4a7c15);
}

static bool read_word(void *data, uint64_t address, void *out, size_t size) {
  (void)data;
  const uint64_t word = made_up_word(address);
  __builtin_memcpy(out, &word, size);
  return true;
}

/* The frame lies in the lower two quarters of what is filled, and the words point into the third. */
void make_up_stack(void) {
  void *const mapped = mmap(NULL, MAPPED_BYTES, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED)
    err(2, "no room for a stack");
  const uint64_t filled = address_of(mapped) + MAPPED_BYTES - FILLED_BYTES;
  stack = (struct made_up_stack){
      address_of(mapped), filled + FILLED_BYTES, filled + QUARTER_BYTES, {read_word, NULL}};
  uint64_t *const words = pointer_at(filled);
  for (uint64_t i = 0; i < FILLED_BYTES / SLOT_BYTES; i++)
    words[i] = filled + FILLED_BYTES / 2 + i * SLOT_BYTES * 4099 % QUARTER_BYTES;
}

uncoil_registers make_up_frame(uint64_t address, uint64_t cfa_register, uint64_t cfa_offset) {
  uncoil_registers frame = {.known = ALL_REGISTERS};
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    frame.value[number] = stack.cfa + (number + 1) * UINT64_C(1024);
  frame.value[UNCOIL_PC] = address + 1;
  const bool has_base = cfa_register < UNCOIL_REGISTER_COUNT;
  const uint64_t base = has_base ? stack.cfa - cfa_offset : stack.cfa;
  frame.value[UNCOIL_SP] = base - FRAME_BYTES;
  /* Within the frame, where a function that has realigned its stack keeps it. */
  frame.value[UNCOIL_FP] = base - FRAME_BYTES / 2;
  if (has_base)
    frame.value[cfa_register] = base;
  return frame;
}
