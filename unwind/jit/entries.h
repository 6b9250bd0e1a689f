/* What built functions and providers share: a range in the registry, and a record in the store.
   All but the first function need the registry's lock. */
#pragma once

#include "unwind/jit/record.h"

/* Sets the range in `code`, if the registry can hold it. */
bool entry_set_range(const void *start, size_t size, struct code *code);

/* An entry of this kind that overlaps the range, or null. */
struct code_range *entry_within(enum code_kind kind, uint64_t start, uint64_t end);

/* The entry of this kind that starts at `start`, or null. */
struct code_range *entry_at(enum code_kind kind, const void *start);

/* Registers a record that is complete, or frees it and gives UNCOIL_NO_MEMORY. */
uncoil_status entry_add(enum code_kind kind, const struct code *code);

/* Removes an entry and frees its record. */
void entry_remove(struct code_range *entry);
