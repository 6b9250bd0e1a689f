/* What built functions and providers share: each claims a range in the registry, and has a record in
   the store. All but the first function need the registry's lock. */
#pragma once

#include "unwind/jit/record.h"
#include "unwind/jit/store.h"

/* Sets the range in `code`, if the registry can hold it. */
static inline bool claim_prepare(const void *start, size_t size, struct code *code) {
  *code = (struct code){.start = address_of(start), .end = address_of(start) + size};
  return start != NULL && code->start < code->end && code->end < CODE_ADDRESS_LIMIT;
}

/* The range of this kind that starts at `start`, or null. */
static inline struct code_range *claim_at(enum code_kind kind, const void *start) {
  struct code_range *range =
      registry_newest(CODE_KIND_BIT(kind), address_of(start), address_of(start) + 1);
  return range != NULL && range->code.start == address_of(start) ? range : NULL;
}

/* Registers a record that is complete, or frees it and gives UNCOIL_NO_MEMORY. */
static inline uncoil_status claim_add(enum code_kind kind, const struct code *code) {
  if (registry_add(kind, code) != NULL)
    return UNCOIL_OK;
  store_free(code);
  return UNCOIL_NO_MEMORY;
}

/* Removes a range and frees its record. */
static inline void claim_remove(struct code_range *range) {
  const struct code code = range->code;
  registry_remove(range);
  store_free(&code);
}
