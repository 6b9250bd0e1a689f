#include "unwind/core/registry/code_index.h"

#include "unwind/core/registry/pool.h"

/* On a line of its own: writers change it, and readers come here only on a cache miss. */
_Alignas(CACHE_LINE_BYTES) CALLED_FROM_ASSEMBLY START_UP_DATA struct code_index code_index;

/* Unlinked cells wait here, so that readers restart once per batch and not at every removal. */
enum { MAX_RETIRED = 64 };
static struct pool_storage first_entries, first_nodes;
static _Alignas(CACHE_LINE_BYTES) struct {
  struct code_node *spare_node;
  uint32_t era;
  size_t entry_count, retired_count;
  /* The links to the nodes above the last change, from the root down. Code comes and goes in runs,
     so the next change is usually beneath nearly all of them. */
  code_link *path[KEY_BITS];
  size_t path_length;
  struct retired {
    struct code_range *entry;
    struct code_node *node;
  } retired[MAX_RETIRED];
} writer;
static struct pool entries = {.cell_size = sizeof(struct code_range), .storage = &first_entries};
static struct pool nodes = {.cell_size = sizeof(struct code_node), .storage = &first_nodes};

static uint64_t follow(const _Atomic uint64_t *word) {
  return atomic_load_explicit(word, memory_order_acquire);
}

static void publish(_Atomic uint64_t *word, uint64_t value) {
  atomic_store_explicit(word, value, memory_order_release);
}

static bool is_entry(uint64_t link) {
  return (link & CODE_LINK_IS_ENTRY) != 0;
}

static struct code_range *entry_of(uint64_t link) {
  return pointer_at(link - CODE_LINK_IS_ENTRY);
}

static uint64_t link_to(const struct code_range *entry) {
  return address_of(entry) + CODE_LINK_IS_ENTRY;
}

/* The trie is whole in any era. What the writer knew about it may not be. */
static void enter_era(void) {
  if (UNLIKELY(writer.era != registry_era)) {
    writer.spare_node = NULL;
    writer.path_length = writer.retired_count = 0;
    writer.era = registry_era;
  }
}

struct code_range *code_index_new_entry(void) {
  enter_era();
  if (writer.spare_node == NULL)
    writer.spare_node = pool_take(&nodes);
  return writer.spare_node == NULL ? NULL : pool_take(&entries);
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

static struct code_node *node_at(const code_link *place) {
  return pointer_at(follow(place));
}

/* Whether the key shares the bits above a node's own, the lowest set in its split. */
static bool is_beneath(uint64_t key, uint64_t split) {
  return (key ^ split) / 2 < (split & -split);
}

/* A range that lies wholly beneath a node is within the reach of every node above it. */
static bool spans(const struct code_node *node, const struct code *code) {
  const uint64_t split = follow(&node->split);
  return is_beneath(2 * code->start, split) && is_beneath(2 * (code->end - 1), split);
}

/* Follows the way to `code` in a trie that is not empty, and leaves it in writer.path. Returns the
   first link that leads to an entry, to entries of one start, or off the way. */
ALWAYS_INLINE code_link *descend(const struct code *code) {
  const uint64_t key = 2 * code->start;
  size_t length = writer.path_length;
  while (length != 0 && !spans(node_at(writer.path[length - 1]), code))
    length--;
  code_link *place = length == 0 ? &code_index.root : writer.path[--length];
  while (!is_entry(follow(place))) {
    struct code_node *node = node_at(place);
    const uint64_t split = follow(&node->split);
    if (split % 2 != 0 || !is_beneath(key, split))
      break;
    if (key < split)
      raise_to(&node->low_reach, code->end);
    writer.path[length++] = place;
    place = &node->child[key >= split];
  }
  writer.path_length = length;
  return place;
}

void code_index_insert(struct code_range *entry) {
  writer.entry_count++;
  if (follow(&code_index.root) == 0) {
    publish(&code_index.root, link_to(entry));
    return;
  }
  code_link *place = descend(&entry->code);
  const uint64_t other = follow(place);
  const uint64_t key = 2 * entry->code.start;
  const uint64_t other_key = is_entry(other) ? 2 * entry_of(other)->code.start
                                             : follow(&node_at(place)->split) & ~UINT64_C(1);
  const uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll((key ^ other_key) | 1));
  const uint64_t split = (key & -bit) | bit;
  const bool high = key >= other_key;
  const uint64_t reach = high ? reach_of(other) : entry->code.end;

  struct code_node *node = writer.spare_node;
  writer.spare_node = NULL;
  publish(&node->split, split);
  publish(&node->low_reach, reach > split / 2 ? reach : split / 2);
  publish(&node->child[high], link_to(entry));
  publish(&node->child[!high], other);
  publish(place, address_of(node));
}

static void release_retired(void) {
  publish(&code_index.generation, follow(&code_index.generation) + 1);
  atomic_thread_fence(memory_order_release);
  for (size_t i = 0; i < writer.retired_count; i++) {
    pool_give(&entries, writer.retired[i].entry);
    if (writer.retired[i].node != NULL)
      pool_give(&nodes, writer.retired[i].node);
  }
  writer.retired_count = 0;
}

/* Returns the node that went with the entry; null if that was the last. */
static struct code_node *unlink_entry(const struct code_range *entry) {
  if (is_entry(follow(&code_index.root))) {
    publish(&code_index.root, 0);
    return NULL;
  }
  code_link *place = descend(&entry->code);
  if (is_entry(follow(place)))
    place = writer.path[--writer.path_length];
  for (;; place = &node_at(place)->child[0]) { /* Repeats only among entries of one start. */
    struct code_node *node = node_at(place);
    const bool high = follow(&node->child[1]) == link_to(entry);
    if (high || follow(&node->child[0]) == link_to(entry)) {
      publish(place, follow(&node->child[!high]));
      return node;
    }
  }
}

void code_index_remove(struct code_range *entry) {
  enter_era();
  struct code_node *parent = unlink_entry(entry);
  writer.retired[writer.retired_count++] = (struct retired){entry, parent};
  /* Batches shrink with the index, or the last few cells would pin their chunks. */
  if (writer.retired_count > --writer.entry_count / MAX_RETIRED ||
      writer.retired_count == MAX_RETIRED)
    release_retired();
}
