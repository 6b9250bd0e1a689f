#include "unwind/core/registry/registry.h"

#include "unwind/core/modules/module.h"
#include "unwind/core/registry/code_search.h"
#include "unwind/core/registry/fde_run.h"

/* Every walk reads it, so it shares its line with nothing that registering writes. */
static _Alignas(CACHE_LINE_BYTES) struct {
  uint64_t last_stamp, last_age;
  /* All that was ever registered lies between these, once `highest` is set. JITs mostly add code
     outside. */
  uint64_t lowest, highest;
  /* A page that no module has, and that registered code keeps mapped; 0 after any removal. */
  uint64_t page_of_no_module;
} writer;

static bool narrow_own_run(const struct code_search *search, struct found_code *found) {
  return fde_run_narrow(found, search->address, search->address + 1);
}

static void consider_own_entry(uint64_t entry, void *search) {
  code_search_consider(NULL, entry, search);
}

bool registry_find(uint64_t address, struct found_code *found) {
  if (atomic_load_explicit(&code_index.root, memory_order_acquire) == 0)
    return false;
  struct code_search search;
  do
    search = (struct code_search){.address = address, .narrow = narrow_own_run, .best = found};
  while (!code_index_visit(NULL, address_of(&code_index), address, address + 1, consider_own_entry,
                           &search));
  return search.rank != 0;
}

struct overlap_visitor {
  uint64_t start, end;
  void (*visit)(struct code_range *, void *);
  void *data;
};

/* A free entry is in the index only if fork cut its removal short. */
static void visit_if_overlapping(uint64_t address, void *data) {
  const struct overlap_visitor *visitor = data;
  struct code_range *entry = pointer_at(address);
  if (entry->stamp != 0 && entry->code.start < visitor->end && entry->code.end > visitor->start)
    visitor->visit(entry, visitor->data);
}

static bool may_overlap(uint64_t start, uint64_t end) {
  return start < writer.highest && end > writer.lowest;
}

void registry_visit_overlaps(uint64_t start, uint64_t end,
                             void (*visit)(struct code_range *, void *), void *data) {
  if (may_overlap(start, end))
    code_index_visit(NULL, address_of(&code_index), start, end, visit_if_overlapping,
                     &(struct overlap_visitor){start, end, visit, data});
}

struct overlap_test {
  uint64_t start, end;
  bool overlaps;
};

static void test_overlap(struct code_range *entry, void *data) {
  struct overlap_test *test = data;
  struct found_code found = {entry, entry->stamp, entry->code};
  test->overlaps = test->overlaps || !code_is_run(code_kind_of(found.stamp), &found.code) ||
                   fde_run_narrow(&found, test->start, test->end);
}

bool registry_overlaps(uint64_t start, uint64_t end) {
  struct overlap_test test = {start, end, false};
  registry_visit_overlaps(start, end, test_overlap, &test);
  return test.overlaps;
}

static void set_stamp(struct code_range *entry, enum code_kind kind) {
  atomic_store_explicit(&entry->stamp, ++writer.last_stamp << CODE_KIND_BITS | kind,
                        memory_order_release);
}

/* What was cached from older code in the range must give way to the new. */
static void renew_stamp(struct code_range *entry, void *newest) {
  if (entry != newest)
    set_stamp(entry, code_kind_of(LOAD_RELAXED(entry->stamp)));
}

static bool is_module_code(uint64_t address) {
  if (page_start(address) == writer.page_of_no_module)
    return false;
  if (module_span_at(address).base == 0) {
    writer.page_of_no_module = page_start(address);
    return false;
  }
  struct module module;
  return module_find(address, &module) && module_has_code_at(&module, address);
}

static bool may_cover_module(enum code_kind kind, const struct code *code) {
  return (code_is_run(kind, code) && ((const struct fde_run *)code->owner)->is_scattered) ||
         is_module_code(code->start) ||
         (page_start(code->start) != page_start(code->end - 1) && is_module_code(code->end - 1));
}

struct code_range *registry_add(enum code_kind kind, const struct code *code) {
  struct code_range *entry = code_index_new_entry();
  if (entry == NULL)
    return NULL;
  const bool is_alone = !may_overlap(code->start, code->end);
  if (writer.highest == 0 || code->start < writer.lowest)
    writer.lowest = code->start;
  if (code->end > writer.highest)
    writer.highest = code->end;
  shared_store(&entry->code, code, sizeof *code);
  __atomic_store_n(&entry->age, ++writer.last_age, __ATOMIC_RELAXED);
  entry->next = NULL;
  set_stamp(entry, kind);
  code_index_insert(entry);
  /* After inserting: a reader who sees a new stamp or epoch also finds the new entry. */
  if (!is_alone)
    registry_visit_overlaps(code->start, code->end, renew_stamp, entry);
  if (may_cover_module(kind, code))
    atomic_fetch_add(&code_changes, 1);
  return entry;
}

void registry_remove(struct code_range *entry) {
  const bool is_run = code_is_run(code_kind_of(entry->stamp), &entry->code);
  STORE_RELAXED(entry->stamp, 0);
  atomic_thread_fence(memory_order_release);
  writer.page_of_no_module = 0;
  if (is_run)
    fde_run_free(pointer_at(address_of(entry->code.owner)));
  code_index_remove(entry);
}
