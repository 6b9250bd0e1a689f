/* The cache of sites, which all threads share. It also holds answers (answers.h). A hit writes nothing.

   An entry counts if its key matches, its sequence number was steady while it was read (ring.h), and
   its stamp holds. */
#pragma once

#include "unwind/core/cache/ring.h"
#include "unwind/core/cache/stamp.h"
#include "unwind/core/site/site.h"
#include "unwind/core/stack/reach.h"

struct cache_entry {
  _Atomic uint64_t key;
  _Atomic uint32_t sequence;
  /* A site's cfa_offset; an answer's landing pad, less its site's address. */
  _Atomic uint32_t offset;
  _Atomic uint64_t stamp;
  _Atomic uint64_t lsda;
  union {
    struct {
      _Atomic uint64_t shape, personality;
      _Atomic int32_t pad_distance;    /* From the site's address. */
      _Atomic uint32_t start_and_args; /* 24 bits back to the function's start; args_size / 8. */
      _Atomic uint64_t source; /* Registered code's range, or the personality that was predicted. */
    } site;
    struct {
      _Atomic uint64_t word, type, type_stamp, vtable;
    } answer;
  };
};

extern HIDDEN struct cache_memory { RING_MEMORY(struct cache_entry); } cache_memory;
extern HIDDEN struct ring_counts cache_counts;
static const struct ring cache = {cache_memory.entries, sizeof(struct cache_entry), &cache_counts};

/* ---- The one read: open an entry, load what is wanted of it, and ask whether it was steady. */

ALWAYS_INLINE bool entry_try(const struct cache_entry *entry, uint64_t key, uint32_t *sequence) {
  *sequence = atomic_load_explicit(&entry->sequence, memory_order_acquire);
  return LIKELY(entry_has_key(entry, key));
}

ALWAYS_INLINE bool entry_was_steady(const struct cache_entry *entry, uint32_t sequence) {
  atomic_thread_fence(memory_order_acquire);
  return LIKELY(LOAD_RELAXED(entry->sequence) == sequence);
}

/* Whether the entry is of registered code that is still at `address`, unchanged. */
bool entry_range_holds(const struct cache_entry *entry, uint32_t sequence, uint64_t address);

/* Tries `*entry` first, then the key's home, and then all else. False unless an entry has the key and
   a stamp that holds. The byte before `end` is the key's code, and must be a live frame's, which
   cannot be unloaded meanwhile. Unless `may_call`, it gives up where it would call a function. */
ALWAYS_INLINE bool entry_open(const struct cache_entry **entry, uint64_t key,
                              struct checked_stamps *checked, uint64_t end, bool may_call,
                              uint32_t *sequence) {
  if (!entry_try(*entry, key, sequence)) {
    *entry = ring_home(cache, key);
    if (!entry_try(*entry, key, sequence)) {
      if (!may_call)
        return false;
      *entry = ring_find(&cache, key);
      if (!entry_try(*entry, key, sequence))
        return false;
    }
  }
  const uint64_t stamp = LOAD_RELAXED((*entry)->stamp);
  if (LIKELY(stamp == checked->permanent) || LIKELY(stamp == checked->loaded[0]))
    return true;
  const bool is_of_plugin = stamp >= STAMP_LOADED;
  return may_call && (is_of_plugin ? module_stamp_holds(checked, stamp, end - 1)
                                   : entry_range_holds(*entry, *sequence, end - 1));
}

/* Null if the entry is being written. Otherwise ring_end_writing must follow. */
struct cache_entry *entry_begin_writing(uint64_t key, uint64_t stamp);

/* ---- Sites */

/* A site's key is its return address. An interrupted address has a site of its own. */
#define KEY_INTERRUPTED (UINT64_C(1) << 62)

ALWAYS_INLINE uint64_t site_key(uint64_t pc, bool is_interrupted) {
  return is_interrupted ? pc ^ KEY_INTERRUPTED : pc;
}

/* Where a walk's next site is likely to be: after the last one that was recalled or kept. */
typedef const struct cache_entry *site_hint;

ALWAYS_INLINE bool cache_is_open(void) {
  return ring_is_open(cache);
}

/* Comes before any other use of the cache, and so serves to prepare a process's first walk. */
ALWAYS_INLINE void cache_open(void) {
  if (!cache_is_open()) {
    find_main_stack();
    ring_open(&cache);
  }
}

ALWAYS_INLINE site_hint site_home(uint64_t key) {
  return ring_home(cache, key);
}

/* How much of a site is wanted. */
enum site_part {
  SITE_PART_STEP_AT_HAND, /* The step, if that needs no call. A small function then saves no registers. */
  SITE_PART_STEP,
  SITE_PART_SEARCH,  /* The step, if the personality is still the one that was predicted. */
  SITE_PART_LANDING, /* The step and the landing pad. */
  SITE_PART_ALL,
  SITE_PART_THROW, /* All, on the same condition as a search. */
};

/* entry_was_steady, and that a pointer which the prediction rests on has not changed. Which frames have
   one is hard for the CPU to foresee, so there is no branch on that. */
ALWAYS_INLINE bool personality_holds(const struct cache_entry *entry, uint32_t sequence,
                                     uint64_t shape) {
  const uint64_t mask = -(uint64_t)rests_on_pointer(shape);
  const uint64_t pointer =
      (LOAD_RELAXED(entry->site.personality) & mask) | (address_of(entry) & ~mask);
  const uint64_t predicted = LOAD_RELAXED(entry->site.source);
  if (!entry_was_steady(entry, sequence))
    return false;
  if (LIKELY(((load_word(pointer) ^ predicted) & mask) == 0))
    return true;
  cache_forget(); /* Phase 2 meets other sites that rest on it, and does not check. */
  return false;
}

/* For a live frame at `pc`. Unless `stamp` is null, gives the value of the site's there. */
ALWAYS_INLINE bool site_recall(site_hint *hint, uint64_t pc, bool is_interrupted,
                               struct checked_stamps *checked, enum site_part part,
                               struct site *site, uint64_t *stamp) {
  const struct cache_entry *entry = *hint;
  uint32_t sequence;
  if (UNLIKELY(!entry_open(&entry, site_key(pc, is_interrupted), checked, pc + is_interrupted,
                           part != SITE_PART_STEP_AT_HAND, &sequence)))
    return false;
  site->shape = LOAD_RELAXED(entry->site.shape);
  site->cfa_offset = LOAD_RELAXED(entry->offset);
  const uint32_t packed = part >= SITE_PART_LANDING ? LOAD_RELAXED(entry->site.start_and_args) : 0;
  if (part >= SITE_PART_LANDING) {
    site->landing_pad = pc + (uint64_t)(int64_t)LOAD_RELAXED(entry->site.pad_distance);
    site->args_size = (uint8_t)packed * (uint64_t)SLOT_BYTES;
  }
  if (part >= SITE_PART_ALL) {
    site->personality = LOAD_RELAXED(entry->site.personality);
    site->lsda = LOAD_RELAXED(entry->lsda);
    site->function_start = pc - (packed >> CHAR_BIT);
  }
  if (stamp != NULL)
    *stamp = LOAD_RELAXED(entry->stamp);
  if (UNLIKELY(part == SITE_PART_SEARCH || part == SITE_PART_THROW
                   ? !personality_holds(entry, sequence, site->shape)
                   : !entry_was_steady(entry, sequence)))
    return false;
  *hint = entry + 1;
  return true;
}

/* Works a frame's site out from the tables, and says what it depends on. With UNCOIL_NO_TABLE the
   stamp is 0 unless the address is in a module's code. `predicts` is for throws. */
uncoil_status site_from_tables(const uncoil_registers *frame, struct checked_stamps *checked,
                               struct open_module *open, bool predicts, struct site *site,
                               struct stamp *stamp);

/* Caches it if it may, and then moves `*hint` past it. */
void site_keep(const uncoil_registers *frame, const struct site *site, struct stamp stamp,
               site_hint *hint);
