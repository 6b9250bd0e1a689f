/* What built functions and providers share: each claims a range in the registry, and has a record in
   the store. All but the first function need the registry's lock. */
#pragma once

#include "unwind/jit/record.h"

/* Sets the range in `code`, if the registry can hold it. */
bool claim_prepare(const void *start, size_t size, struct code *code);

/* The range of this kind that starts at `start`, or null. */
struct code_range *claim_at(enum code_kind kind, const void *start);

/* Registers a record that is complete, or frees it and gives UNCOIL_NO_MEMORY. */
uncoil_status claim_add(enum code_kind kind, const struct code *code);

/* Removes a range and frees its record. */
void claim_remove(struct code_range *range);
