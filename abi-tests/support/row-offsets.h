/* Shows what a compact row says, by letting the warm step loose on a frame made for the purpose. */
#pragma once

#include "unwind/core/walk/walk.h"

/* For each register that the step restores, its place as an offset from the CFA; otherwise 0. */
static inline uncoil_registers row_offsets(const struct row *row) {
  uint64_t frame[(UINT8_MAX + 1) / sizeof(uint64_t)];
  for (size_t i = 0; i < COUNT_OF(frame); i++)
    frame[i] = i * sizeof(uint64_t) - sizeof frame;
  struct walk walk = {0};
  walk_pop_frame(&walk, row->shape, address_of(frame) + sizeof frame);
  walk.registers.value[UNCOIL_RSP] = 0;
  registers_clear_unknown(&walk.registers);
  return walk.registers;
}
