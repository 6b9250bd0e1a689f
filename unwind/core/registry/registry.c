#include "unwind/core/registry/registry.h"

#include "unwind/core/registry/code_search.h"
#include "unwind/core/registry/pool.h"
#include "unwind/core/registry/writer_lock.h"
#include "unwind/libc/libc.h"

static bool read_believed(void *data, uint64_t address, void *out, size_t size) {
  (void)data;
  load_bytes(address, out, size);
  return true;
}

const struct memory believed_memory = {.read = read_believed};

/* Whether the range at `*likely`, which may have been freed or reused, has the address. */
ALWAYS_INLINE bool find_in(const void *likely, struct code_search *search) {
  search_begin(NULL, address_of(&code_index), search);
  const uint64_t range = shared_load_word(NULL, address_of(likely));
  if (range != 0)
    search_range(NULL, search, range);
  return search->best->rank != 0 && search_is_current(NULL, search);
}

bool registry_find(uint64_t address, struct found_code *found) {
  if (LOAD_RELAXED(code_index.root) == 0)
    return false;
  const uint64_t overlaps = code_index.overlaps;
  struct code_search search = {address, address + 1, ALL_CODE, .best = found};
  const bool is_found = find_in(&code_index.latest, &search) ||
                        code_index_search(NULL, address_of(&code_index), &search);
  found->overlaps = overlaps;
  return is_found;
}

/* Adds the record at `at` to a hash, up to `most` bytes. Gives the address of its CIE, if it is an FDE. */
ALWAYS_INLINE uint64_t hash_record(const uint8_t *at, uint64_t most, uint64_t *hash) {
  const struct dwarf_section section = believed_section((struct table_bases){0});
  struct record record;
  const enum record_kind kind =
      dwarf_read_record(&section, section_at(&section, address_of(at)), &record);
  if (kind != RECORD_FDE && kind != RECORD_CIE)
    return 0;
  const uint64_t size = (uint64_t)(record.body.end - at);
  const uint64_t last = address_of(at) + (size < most ? size : most) - sizeof(uint64_t);
  for (uint64_t word = address_of(at); word < last; word += sizeof word)
    *hash = mix_hash(*hash, load_word(word));
  *hash = mix_hash(*hash, load_word(last));
  return record.cie;
}

/* A table's stamp ends in the logarithm of the number of its FDE's bytes that count. */
enum { SIZE_BITS = 6 };

uint64_t registry_stamp(const struct found_code *found, uint64_t fde_bytes) {
  uint64_t hash = found->rank + found->overlaps; /* Neither ever falls. */
  if (code_kind_of(hash) != CODE_TABLE)
    return hash;
  const uint32_t size = 64 - (uint32_t)__builtin_clzll((fde_bytes - 1) | sizeof hash);
  const uint64_t cie = hash_record(found->code.data, UINT64_C(1) << size % 64, &hash);
  hash_record(pointer_at(cie), UINT64_MAX, &hash);
  return hash >> (SIZE_BITS + 2) << SIZE_BITS | size;
}

bool registry_stamp_holds(uint64_t stamp, const struct code_range *range, uint64_t address) {
  const uint64_t overlaps = code_index.overlaps;
  if (LOAD_RELAXED(range->rank) + overlaps == stamp)
    return true;
  struct found_code found;
  if (!find_in(&range, &(struct code_search){address, address + 1, ALL_CODE, .best = &found}))
    return false;
  found.overlaps = overlaps;
  return registry_stamp(&found, UINT64_C(1) << stamp % (1 << SIZE_BITS)) == stamp;
}

struct code_range *registry_newest(uint32_t kinds, uint64_t start, uint64_t end) {
  struct found_code found;
  struct code_search search = {start, end, kinds, .best = &found};
  return code_index_search(NULL, address_of(&code_index), &search)
             ? pointer_at(address_of(found.range))
             : NULL;
}

/* Most programs have none. A fork can only leave it too high. */
static volatile size_t record_ranges;

struct code_range *registry_records_at(uint64_t address) {
  return record_ranges != 0 ? registry_newest(CODE_KIND_BIT(CODE_RECORDS), address, address + 1)
                            : NULL;
}

/* The code that the lock's holder has added. Whether a module has it too is a question for the
   loader, which must wait until the lock is released. More spans than fit are taken to be a yes. */
enum { MAX_SPANS = 32 };
struct added_code {
  size_t count;
  struct {
    uint64_t first, last;
  } spans[MAX_SPANS];
};
static struct added_code added;

/* A page that no module has, and that registered code keeps mapped; 0 once anything is removed. */
static _Atomic uint64_t page_of_no_module;

/* No module fits in a gap of less than a page. */
static void note_added(uint64_t first, uint64_t last) {
  for (size_t i = added.count; i <= MAX_SPANS && i-- > 0;) {
    if (first <= added.spans[i].last + PAGE_BYTES && added.spans[i].first <= last + PAGE_BYTES) {
      added.spans[i].first = first < added.spans[i].first ? first : added.spans[i].first;
      added.spans[i].last = last > added.spans[i].last ? last : added.spans[i].last;
      return;
    }
  }
  if (added.count < MAX_SPANS) {
    added.spans[added.count].first = first;
    added.spans[added.count].last = last;
  }
  added.count++;
}

struct code_range *registry_add(enum code_kind kind, const struct code *code) {
  if (kind != CODE_RECORDS)
    note_added(code->start, code->end - 1);
  else
    record_ranges++;
  return code_index_add(kind, code);
}

void registry_remove(struct code_range *range) {
  STORE_RELAXED(page_of_no_module, 0);
  const bool is_records = code_kind_of(LOAD_RELAXED(range->rank)) == CODE_RECORDS;
  code_index_remove(range);
  record_ranges -= is_records;
}

static bool is_module_code(uint64_t address) {
  if (page_start(address) == LOAD_RELAXED(page_of_no_module))
    return false;
  if (module_base_at(address) == 0) {
    STORE_RELAXED(page_of_no_module, page_start(address));
    return false;
  }
  return module_code_is_at(address);
}

static void release_memory(void) {
  registry_lock();
  pools_release_if_unused();
  writer_unlock();
}

void registry_unlock(void) {
  static bool will_release;
  const bool must_arrange_release = !will_release && pools_have_mapped_pages();
  will_release |= must_arrange_release;
  struct added_code ours;
  ours.count = added.count;
  for (size_t i = 0; i < ours.count && i < MAX_SPANS; i++)
    ours.spans[i] = added.spans[i];
  added.count = 0;
  writer_unlock();

  bool covers_module = ours.count > MAX_SPANS;
  for (size_t i = 0; i < ours.count && !covers_module; i++)
    covers_module = is_module_code(ours.spans[i].first) || is_module_code(ours.spans[i].last);
  /* After the ranges are in: a reader who sees the new count finds them. */
  if (covers_module)
    atomic_fetch_add_explicit(&code_changes, 1, memory_order_release);
  if (must_arrange_release)
    libc_call_at_unloading(release_memory);
}
