#include "unwind/tools/cli/throws/snapshot.h"

#include <string.h>

bool snapshot_take(const struct memory *memory, uint64_t address, struct arena *arena,
                   struct snapshot *snapshot) {
  struct recording *copy = arena_allocate(arena, RECORDING_BYTES, 1);
  uint32_t used;
  /* The buckets first: whatever they lead to was allocated before the size is read. */
  if (copy == NULL || !memory->read(memory->data, address, copy, sizeof *copy) ||
      copy->magic != RECORDING_MAGIC || copy->layout != RECORDING_LAYOUT ||
      !memory->read(memory->data, address + offsetof(struct recording, used_units), &used,
                    sizeof used))
    return false;
  *snapshot = (struct snapshot){copy, (size_t)used * RECORDING_UNIT};
  return snapshot->size >= sizeof *copy && snapshot->size <= RECORDING_BYTES &&
         memory->read(memory->data, address + sizeof *copy, copy + 1,
                      snapshot->size - sizeof *copy);
}

static const void *part_at(struct snapshot snapshot, uint32_t reference, size_t size) {
  const uint64_t offset = (uint64_t)reference * RECORDING_UNIT;
  return offset >= sizeof(struct recording) && offset + size <= snapshot.size
             ? recording_at(snapshot.recording, reference)
             : NULL;
}

const struct recorded_item *snapshot_item(struct snapshot snapshot, uint32_t reference,
                                          enum item_kind kind) {
  static const size_t smallest[] = {[ITEM_FILE] = sizeof(struct recorded_file),
                                    [ITEM_CODE] = sizeof(struct recorded_code),
                                    [ITEM_TYPE] = sizeof(uint64_t),
                                    [ITEM_PATH] = sizeof(struct recorded_path) + sizeof(uint64_t),
                                    [ITEM_DEATH] = sizeof(struct recorded_death)};
  const struct recorded_item *item = part_at(snapshot, reference, sizeof *item);
  if (item == NULL || item->kind != kind)
    return NULL;
  const size_t size = item->word_count * sizeof(uint64_t);
  return size >= smallest[kind] ? part_at(snapshot, reference, sizeof *item + size) : NULL;
}

uint32_t snapshot_next(struct snapshot snapshot, enum item_kind kind,
                       struct item_position *position) {
  while (position->steps < RECORDING_UNITS) {
    const uint32_t reference = position->next;
    const struct recorded_item *item = part_at(snapshot, reference, sizeof *item);
    if (item == NULL && position->bucket == RECORDING_BUCKETS)
      break;
    /* Items lie in no order, so each would otherwise be a cache miss. */
    __builtin_prefetch(
        recording_at(snapshot.recording,
                     snapshot.recording->buckets[(position->bucket + 16) % RECORDING_BUCKETS]));
    position->next = item != NULL ? item->next : snapshot.recording->buckets[position->bucket++];
    position->steps += item != NULL;
    if (snapshot_item(snapshot, reference, kind) != NULL)
      return reference;
  }
  return 0;
}

static void add_tally(struct throw_counts *counts, const struct tally *tally) {
  for (size_t i = 0; tally != NULL && i < COUNT_KINDS; i++)
    counts->of[i] += tally->of[i];
}

struct throw_counts snapshot_counts(struct snapshot snapshot, const struct recorded_item *item) {
  struct throw_counts counts = {{0}};
  add_tally(&counts, &item->tally);
  const uint32_t *stripes = part_at(snapshot, item->stripes, RECORDING_STRIPES * sizeof *stripes);
  for (size_t i = 0; stripes != NULL && i < RECORDING_STRIPES; i++)
    add_tally(&counts, part_at(snapshot, stripes[i], sizeof(struct tally)));
  return counts;
}

const char *item_text(const struct recorded_item *item, size_t offset, struct arena *arena) {
  const char *text = (const char *)item->key + offset;
  const size_t size = item->word_count * sizeof(uint64_t);
  return arena_copy_text(arena, text, size > offset ? strnlen(text, size - offset) : 0);
}
