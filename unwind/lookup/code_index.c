#include "unwind/lookup/code_index.h"

#include "unwind/lookup/pool.h"

/* On a line of its own: writers change it, and readers come here only on a cache miss. */
_Alignas(CACHE_LINE_BYTES) CALLED_FROM_ASSEMBLY struct code_index code_index;

/* Unlinked cells wait here, so that readers restart once per batch and not at every removal. */
enum { MAX_RETIRED = 64 };
static _Alignas(CACHE_LINE_BYTES) struct {
  struct pool entries, nodes;
  struct code_node *spare_node;
  size_t entry_count, retired_count;
  struct retired {
    struct code_entry *entry;
    struct code_node *node;
  } retired[MAX_RETIRED];
} writer = {.entries = {.cell_size = sizeof(struct code_entry)},
            .nodes = {.cell_size = sizeof(struct code_node)}};

_Static_assert(sizeof(struct code_entry) == 64 && sizeof(struct code_node) == 32, "pool cells");

static uint64_t follow(const _Atomic uint64_t *word) {
  return atomic_load_explicit(word, memory_order_acquire);
}

static void publish(_Atomic uint64_t *word, uint64_t value) {
  atomic_store_explicit(word, value, memory_order_release);
}

static bool is_entry(uint64_t link) {
  return (link & CODE_LINK_IS_ENTRY) != 0;
}

static struct code_entry *entry_of(uint64_t link) {
  return pointer_at(link - CODE_LINK_IS_ENTRY);
}

static uint64_t link_to(const struct code_entry *entry) {
  return address_of(entry) + CODE_LINK_IS_ENTRY;
}

bool code_index_visit(uint64_t start, uint64_t end, void (*visit)(struct code_entry *, void *),
                      void *data) {
  const uint64_t generation = follow(&code_index.generation);
  uint64_t postponed[64]; /* At most one for each bit of a key. */
  size_t count = 0;
  uint64_t link = follow(&code_index.root);
  /* Only reuse can make a cycle, so this test also bounds the loop. */
  while (follow(&code_index.generation) == generation) {
    if (link != 0 && !is_entry(link)) {
      const struct code_node *node = pointer_at(link);
      const bool high = end > follow(&node->split) / 2;
      const bool low = start < follow(&node->low_reach);
      if (high && low && count < COUNT_OF(postponed))
        postponed[count++] = follow(&node->child[0]);
      link = high || low ? follow(&node->child[high]) : 0;
      continue;
    }
    if (link != 0 && entry_of(link)->code.start < end && entry_of(link)->code.end > start)
      visit(entry_of(link), data);
    if (count == 0)
      return follow(&code_index.generation) == generation;
    link = postponed[--count];
  }
  return false;
}

struct code_entry *code_index_new_entry(void) {
  if (writer.spare_node == NULL)
    writer.spare_node = pool_take(&writer.nodes);
  return writer.spare_node == NULL ? NULL : pool_take(&writer.entries);
}

static void raise_to(_Atomic uint64_t *word, uint64_t value) {
  if (follow(word) < value)
    publish(word, value);
}

/* No entry under `link` ends later than this. */
static uint64_t reach_of(uint64_t link) {
  uint64_t reach = 0;
  while (!is_entry(link)) {
    const struct code_node *node = pointer_at(link);
    reach = reach > follow(&node->low_reach) ? reach : follow(&node->low_reach);
    link = follow(&node->child[1]);
  }
  return reach > entry_of(link)->code.end ? reach : entry_of(link)->code.end;
}

void code_index_insert(struct code_entry *entry) {
  const uint64_t key = 2 * entry->code.start;
  code_link *place = &code_index.root;
  writer.entry_count++;
  if (follow(place) == 0) {
    publish(place, link_to(entry));
    return;
  }
  /* Go down while the key shares the bits above a node's own, the lowest set in its split. */
  uint64_t other_key;
  for (;;) {
    if (is_entry(follow(place))) {
      other_key = 2 * entry_of(follow(place))->code.start;
      break;
    }
    struct code_node *node = pointer_at(follow(place));
    const uint64_t split = follow(&node->split);
    other_key = split & ~UINT64_C(1);
    if (split != other_key || (key ^ split) / 2 >= (split & -split))
      break;
    if (key < split)
      raise_to(&node->low_reach, entry->code.end);
    place = &node->child[key >= split];
  }

  const uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll((key ^ other_key) | 1));
  const bool high = key >= other_key;
  struct code_node *node = writer.spare_node;
  writer.spare_node = NULL;
  publish(&node->split, (key & -bit) | bit);
  publish(&node->low_reach, high ? reach_of(follow(place)) : entry->code.end);
  publish(&node->child[high], link_to(entry));
  publish(&node->child[!high], follow(place));
  publish(place, address_of(node));
}

static void release_retired(void) {
  publish(&code_index.generation, follow(&code_index.generation) + 1);
  atomic_thread_fence(memory_order_release);
  for (size_t i = 0; i < writer.retired_count; i++) {
    pool_give(&writer.entries, writer.retired[i].entry);
    if (writer.retired[i].node != NULL)
      pool_give(&writer.nodes, writer.retired[i].node);
  }
  writer.retired_count = 0;
}

void code_index_remove(struct code_entry *entry) {
  code_link *parent_place = &code_index.root;
  struct code_node *parent = NULL;
  bool high = false;
  for (code_link *place = parent_place; follow(place) != link_to(entry);
       place = &parent->child[high]) {
    parent_place = place;
    parent = pointer_at(follow(place));
    const uint64_t split = follow(&parent->split);
    high = split % 2 != 0 ? follow(&parent->child[1]) == link_to(entry)
                          : 2 * entry->code.start >= split;
  }
  publish(parent_place, parent == NULL ? 0 : follow(&parent->child[!high]));

  writer.retired[writer.retired_count++] = (struct retired){entry, parent};
  /* Batches shrink with the index, or the last few cells would pin their chunks. */
  if (writer.retired_count > --writer.entry_count / MAX_RETIRED ||
      writer.retired_count == MAX_RETIRED)
    release_retired();
}
