/* The start of a provider's record. */
#pragma once

#include "unwind/core/registry/registry.h"
#include "unwind/jit/chain.h"

struct provider_record {
  struct frame_provider base;
  uncoil_provider provider; /* All zeros if there is a chain. */
  struct chain chain;       /* A provider with callbacks has its name here instead. */
};

_Static_assert(offsetof(struct provider_record, chain) == 40, "CHAIN_OFFSET in uncoil-gdb.py");

/* Where a provider's chain is, or 0 if it has callbacks. */
static inline uint64_t provider_chain_address(const struct code *code) {
  return address_of(code->owner) - address_of(code->data) == sizeof(struct provider_record)
             ? address_of(code->data) + offsetof(struct provider_record, chain)
             : 0;
}
