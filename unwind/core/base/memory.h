/* Checked access to the memory being unwound. This process, another one and a saved sample differ
   only in this. */
#pragma once

#include "unwind/core/base/compiler.h"

struct memory {
  bool (*read)(void *data, uint64_t address, void *out, size_t size);
  void *data;
};

static inline bool memory_read_word(const struct memory *memory, uint64_t address, uint64_t *word) {
  return memory != NULL && memory->read(memory->data, address, word, sizeof *word);
}
