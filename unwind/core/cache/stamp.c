#include "unwind/core/cache/stamp.h"

#include "unwind/core/modules/recent_tables.h"

/* Hashed from the start of the id; what follows a shorter one is as constant as the id. */
enum { BUILD_ID_WORDS = 4, SHORTEST_BUILD_ID = 8 };

ALWAYS_INLINE uint64_t as_stamp(enum stamp_kind kind, uint64_t hash) {
  return hash >> (64 - STAMP_KIND_SHIFT) | (uint64_t)kind << STAMP_KIND_SHIFT;
}

/* The id lies in the module's first page, so the same place is readable in any successor. */
static uint64_t build_id_stamp(const struct stamp_memo *memo, uint64_t base, uint64_t offset) {
  uint64_t hash = mix_hash(memo->permanent, base << 12);
#pragma GCC unroll 4
  for (size_t i = 0; i < BUILD_ID_WORDS; i++)
    hash = mix_hash(hash, load_word(base + offset + i * sizeof(uint64_t)));
  return as_stamp(STAMP_BUILD_ID, hash);
}

static uint64_t mix_record(uint64_t hash, const uint8_t *at, const uint8_t *end) {
  for (; end - at > 8; at += 8)
    hash = mix_hash(hash, load_word(address_of(at)));
  return mix_hash(hash, load_word(address_of(end - 8))); /* No record is shorter than that. */
}

/* 0 if there is no FDE at that address. */
static uint64_t contents_stamp(const struct stamp_memo *memo, struct reader segment,
                               uint64_t address) {
  const struct dwarf_section frames = {.begin = segment.at, .end = segment.end};
  const uint8_t *at = section_at(&frames, address);
  struct record fde;
  struct record cie;
  if (dwarf_read_record(&frames, at, &fde) != RECORD_FDE ||
      dwarf_read_record(&frames, section_at(&frames, fde.cie), &cie) != RECORD_CIE)
    return 0;
  const uint64_t hash = mix_record(mix_hash(memo->permanent, 0), at, fde.body.end);
  return as_stamp(STAMP_CONTENTS, mix_record(hash, pointer_at(fde.cie), cie.body.end));
}

static uint64_t id_offset(uint64_t place) {
  return place % (1 << PLACE_OFFSET_BITS) * 4;
}

static void remember_module(struct stamp_memo *memo, uint64_t stamp, struct module_span span,
                            uint64_t offset) {
  const uint64_t pages = (span.end - span.base + PAGE_BYTES - 1) / PAGE_BYTES;
  const uint64_t place =
      ((span.base / PAGE_BYTES << PLACE_COUNT_BITS) + pages) << PLACE_OFFSET_BITS | offset / 4;
  memo->build_id = stamp;
  memo->place = place_base(place) == span.base && id_offset(place) == offset ? place : 0;
}

struct stamp stamp_make(struct stamp_memo *memo, const struct lookup *lookup, uint64_t address) {
  const struct module_tables *tables = lookup->tables;
  if (tables == NULL)
    return (struct stamp){lookup->registered.stamp, address_of(lookup->registered.entry)};
  if (tables->is_permanent)
    return (struct stamp){memo->permanent, 0};
  if (stamp_memo_at(memo, address) != 0) {
    recent_tables_add(memo->build_id, tables);
    return (struct stamp){memo->build_id, id_offset(memo->place) << WITNESS_OFFSET_SHIFT};
  }

  const struct reader id = module_note(&tables->module, "GNU", NT_GNU_BUILD_ID);
  const uint64_t offset = address_of(id.at) - tables->module.base;
  if (reader_left(&id) >= SHORTEST_BUILD_ID &&
      offset <= PAGE_BYTES - BUILD_ID_WORDS * sizeof(uint64_t)) {
    const uint64_t stamp = build_id_stamp(memo, tables->module.base, offset);
    remember_module(memo, stamp, module_span_at(address), offset);
    return (struct stamp){stamp, offset << WITNESS_OFFSET_SHIFT};
  }

  const struct reader segment = reader_at(&tables->frames, tables->frames.begin);
  const uint64_t fde = address_of(lookup->fde.record);
  return (struct stamp){contents_stamp(memo, segment, fde), fde};
}

static NOINLINE bool contents_hold(struct stamp_memo *memo, struct stamp stamp, uint64_t address) {
  if (stamp.witness - address_of(memo->frames.at) >= reader_left(&memo->frames)) {
    struct module module;
    if (!module_find(address, &module))
      return false;
    const struct dwarf_section frames = module_bytes(&module, stamp.witness);
    memo->frames = reader_at(&frames, frames.begin);
  }
  return contents_stamp(memo, memo->frames, stamp.witness) == stamp.value;
}

static bool build_id_holds(struct stamp_memo *memo, struct stamp stamp, uint64_t address) {
  if (stamp.value == memo->build_id)
    return true;
  const struct module_span span = module_span_at(address);
  const uint64_t offset = stamp.witness >> WITNESS_OFFSET_SHIFT;
  if (span.base == 0 || build_id_stamp(memo, span.base, offset) != stamp.value)
    return false;
  remember_module(memo, stamp.value, span, offset);
  return true;
}

void stamp_memo_adopt(struct stamp_memo *memo, uint64_t place) {
  memo->build_id = build_id_stamp(memo, place_base(place), id_offset(place));
  memo->place = place;
}

bool stamp_holds(struct stamp_memo *memo, struct stamp stamp, uint64_t address) {
  const struct code_entry *entry = pointer_at(stamp.witness);
  switch (stamp_kind_of(stamp.value)) {
  case STAMP_BUILD_ID:
    return build_id_holds(memo, stamp, address);
  case STAMP_CONTENTS:
    return contents_hold(memo, stamp, address);
  case STAMP_REGISTERED:
    return stamp.value != 0 &&
           atomic_load_explicit(&entry->stamp, memory_order_acquire) == stamp.value;
  default:
    return stamp.value == memo->permanent;
  }
}
