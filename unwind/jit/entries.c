#include "unwind/jit/entries.h"

#include "unwind/jit/store.h"

bool entry_set_range(const void *start, size_t size, struct code *code) {
  const uint64_t limit = UINT64_C(1) << 62;
  *code = (struct code){.start = address_of(start), .end = address_of(start) + size};
  return start != NULL && code->start < code->end && code->end < limit;
}

struct kind_search {
  enum code_kind kind;
  struct code_range *found;
};

static void match_kind(struct code_range *entry, void *data) {
  struct kind_search *search = data;
  if (code_kind_of(LOAD_RELAXED(entry->stamp)) == search->kind)
    search->found = entry;
}

struct code_range *entry_within(enum code_kind kind, uint64_t start, uint64_t end) {
  struct kind_search search = {kind, NULL};
  registry_visit_overlaps(start, end, match_kind, &search);
  return search.found;
}

struct code_range *entry_at(enum code_kind kind, const void *start) {
  struct code first_byte;
  if (!entry_set_range(start, 1, &first_byte))
    return NULL;
  struct code_range *entry = entry_within(kind, first_byte.start, first_byte.end);
  return entry != NULL && entry->code.start == first_byte.start ? entry : NULL;
}

uncoil_status entry_add(enum code_kind kind, const struct code *code) {
  if (registry_add(kind, code) != NULL)
    return UNCOIL_OK;
  store_free(code);
  return UNCOIL_NO_MEMORY;
}

void entry_remove(struct code_range *entry) {
  const struct code code = entry->code;
  registry_remove(entry);
  store_free(&code);
}
