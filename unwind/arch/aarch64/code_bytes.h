/* Knows machine code by its instructions, in any memory. */
#pragma once

#include "unwind/arch/code.h"

#define NOP UINT32_C(0xd503201f)
#define BTI_C UINT32_C(0xd503245f)
#define BR_X17 UINT32_C(0xd61f0220)
#define SVC UINT32_C(0xd4000001)
enum { INSTRUCTION_BYTES = 4 };

/* 0, which is no instruction, if it cannot be read. */
uint32_t instruction_at(const struct memory *code, uint64_t address);

/* Past the mark of a branch target, or the no-op that glibc has in its place. */
uint64_t after_entry_mark(const struct memory *code, uint64_t address);

/* For a frame that has its return address in x30, has pushed so many bytes, and changed nothing else. */
uncoil_status caller_by_link(const uncoil_registers *frame, uint64_t pushed,
                             uncoil_found_by found_by, struct caller *caller);

static inline uint32_t bits_of(uint32_t instruction, uint32_t low, uint32_t count) {
  return instruction >> low & ((UINT32_C(1) << count) - 1);
}

static inline uint64_t signed_bits_of(uint32_t instruction, uint32_t low, uint32_t count) {
  return (uint64_t)((int64_t)((uint64_t)instruction << (64 - low - count)) >> (64 - count));
}

static inline bool is_direct_call(uint32_t instruction) {
  return instruction >> 26 == 0x25;
}

static inline bool is_direct_jump(uint32_t instruction) {
  return instruction >> 26 == 0x05;
}

/* Where either of those leads. */
static inline uint64_t branch_target(uint32_t instruction, uint64_t address) {
  return address + signed_bits_of(instruction, 0, 26) * INSTRUCTION_BYTES;
}

/* adrp x16 or x17, and ldr x16 or x17 with one of them as its base: what a stub finds its slot by. */
static inline bool is_stub_page(uint32_t instruction) {
  return (instruction & 0x9f00001e) == 0x90000010;
}

static inline uint64_t page_of_adrp(uint32_t instruction, uint64_t address) {
  return (address >> 12 << 12) +
         ((signed_bits_of(instruction, 5, 19) << 2 | bits_of(instruction, 29, 2)) << 12);
}

static inline bool is_stub_load(uint32_t instruction) {
  return (instruction & 0xffc003de) == 0xf9400210;
}

static inline uint64_t offset_of_load(uint32_t instruction) {
  return bits_of(instruction, 10, 12) * sizeof(uint64_t);
}
