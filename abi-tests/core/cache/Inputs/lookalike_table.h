// An unwind table for the function in lookalike.S, or a copy of it, to register at run time.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <cstring>

#include "lookalike.h"

extern "C" void __register_frame(void *), __deregister_frame(void *), __gxx_personality_v0();

struct __attribute__((packed, aligned(8))) LookalikeTable {
  // A CIE with absolute pointers: the CFA is %rsp + 8, and the return address lies below it.
  uint32_t cie_length = 28, cie_id = 0;
  uint8_t cie_head[10] = {1, 'z', 'P', 'L', 0, 1, 0x78, 16, 10, 0};
  void (*personality)() = __gxx_personality_v0;
  uint8_t lsda_encoding = 0, first_rules[5] = {0x0c, 7, 8, 0x90, 1};

  uint32_t fde_length = 36, cie_offset = 36;
  Lookalike *start = nullptr;
  uint64_t size = CODE_SIZE;
  uint8_t augmentation_size = 8;
  const uint8_t *lsda_address = lsda;
  uint8_t rules[7] = {0x44, 0x0e};
  uint32_t terminator = 0;

  uint8_t lsda[12] = {0xff, 0xff, 1, 8, 0, PAD_SPACING, 0, 0, PAD_SPACING, CODE_SIZE - PAD_SPACING};

  void add(Lookalike *function, int frame, int pad) {
    start = function;
    rules[2] = static_cast<uint8_t>(frame + 8);
    lsda[6] = static_cast<uint8_t>(pad * PAD_SPACING);
    __register_frame(this);
  }
  void remove() {
    __deregister_frame(this);
  }
};

// Copies the function into anonymous memory, over the last call's copy.
inline Lookalike *copy_code(Lookalike *function) {
  static void *const memory = mmap(nullptr, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::memcpy(memory, reinterpret_cast<void *>(function), CODE_SIZE);
  return reinterpret_cast<Lookalike *>(memory);
}
