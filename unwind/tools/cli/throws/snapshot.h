/* A recording as its reader sees it. The recorded program could write anything there, so every
   reference and size is checked. */
#pragma once

#include "unwind/core/base/memory.h"
#include "unwind/throws/recording.h"
#include "unwind/tools/elf/arena.h"

struct snapshot {
  const struct recording *recording;
  size_t size; /* How much of it there is. */
};

/* Copies a recording that may be changing, and is at `address` in `memory`. False if it is
   unreadable or not a recording of this version. */
bool snapshot_take(const struct memory *memory, uint64_t address, struct arena *arena,
                   struct snapshot *snapshot);

/* Null unless the reference is to a whole item of that kind. */
const struct recorded_item *snapshot_item(struct snapshot snapshot, uint32_t reference,
                                          enum item_kind kind);

/* Zeroed to begin with. */
struct item_position {
  uint32_t bucket, next, steps;
};

/* The reference of another item of that kind, or 0 after the last. */
uint32_t snapshot_next(struct snapshot snapshot, enum item_kind kind,
                       struct item_position *position);

struct throw_counts {
  uint64_t of[COUNT_KINDS];
};

struct throw_counts snapshot_counts(struct snapshot snapshot, const struct recorded_item *item);

/* A copy of the text that runs from `offset` in an item's key. */
const char *item_text(const struct recorded_item *item, size_t offset, struct arena *arena);
