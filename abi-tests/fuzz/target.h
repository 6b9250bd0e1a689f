/* What a fuzz target defines, and the helpers that targets share. */
#pragma once

#include <assert.h>
#include <string.h>

#include "unwind/core/dwarf/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A target sets this when it turns an input away unread. No seed may be, or little is tested. */
__attribute__((weak)) bool input_was_refused;

/* Where the input pretends to be in its target. */
enum { INPUT_ADDRESS = 0x400000 };

/* Memory in which a word's value depends on its address alone. One page in 16 is unreadable. */
static inline bool read_mock(void *data, uint64_t address, void *out, size_t size) {
  (void)data;
  assert(size >= 1 && size <= 16);
  const uint64_t words[2] = {INPUT_ADDRESS + (address * UINT64_C(0x9e3779b97f4a7c15) >> 53)};
  memcpy(out, words, size);
  return address / PAGE_BYTES % 16 != 0;
}

static const struct memory mock_memory = {.read = read_mock};

static inline struct dwarf_section section_of(const uint8_t *data, size_t size) {
  return (struct dwarf_section){.begin = data,
                                .end = data + size,
                                .bias = INPUT_ADDRESS - address_of(data),
                                .text_base = INPUT_ADDRESS,
                                .data_base = INPUT_ADDRESS,
                                .memory = &mock_memory};
}

static inline bool lies_within(struct reader part, const struct dwarf_section *section) {
  return section->begin <= part.at && part.at <= part.end && part.end <= section->end;
}
