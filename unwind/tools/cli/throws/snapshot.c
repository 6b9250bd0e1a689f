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

const struct recorded_entry *snapshot_entry(struct snapshot snapshot, uint32_t reference,
                                            enum entry_kind kind) {
  static const size_t smallest[] = {[ENTRY_FILE] = sizeof(struct recorded_file),
                                    [ENTRY_TYPE] = sizeof(uint64_t),
                                    [ENTRY_STACK] =
                                        sizeof(struct recorded_stack) + sizeof(uint64_t),
                                    [ENTRY_ENDING] = sizeof(struct recorded_ending)};
  const struct recorded_entry *entry = part_at(snapshot, reference, sizeof *entry);
  if (entry == NULL || entry->kind != kind)
    return NULL;
  const size_t size = entry->word_count * sizeof(uint64_t);
  return size >= smallest[kind] ? part_at(snapshot, reference, sizeof *entry + size) : NULL;
}

uint32_t snapshot_next(struct snapshot snapshot, enum entry_kind kind,
                       struct entry_position *position) {
  while (position->steps < RECORDING_UNITS) {
    const uint32_t reference = position->next;
    const struct recorded_entry *entry = part_at(snapshot, reference, sizeof *entry);
    if (entry == NULL && position->bucket == RECORDING_BUCKETS)
      break;
    position->next = entry != NULL ? entry->next : snapshot.recording->buckets[position->bucket++];
    position->steps += entry != NULL;
    if (snapshot_entry(snapshot, reference, kind) != NULL)
      return reference;
  }
  return 0;
}

struct throw_counts snapshot_counts(struct snapshot snapshot, const struct recorded_entry *entry) {
  struct throw_counts counts = {entry->tally.count, entry->tally.frames, entry->tally.ticks};
  const uint32_t *stripes = part_at(snapshot, entry->stripes, RECORDING_STRIPES * sizeof *stripes);
  for (size_t i = 0; stripes != NULL && i < RECORDING_STRIPES; i++) {
    const struct tally *tally = part_at(snapshot, stripes[i], sizeof *tally);
    if (tally == NULL)
      continue;
    counts.throws += tally->count;
    counts.frames += tally->frames;
    counts.ticks += tally->ticks;
  }
  return counts;
}

const char *entry_text(const struct recorded_entry *entry, size_t offset, struct arena *arena) {
  const char *text = (const char *)entry->key + offset;
  const size_t size = entry->word_count * sizeof(uint64_t);
  return arena_copy_text(arena, text, size > offset ? strnlen(text, size - offset) : 0);
}
