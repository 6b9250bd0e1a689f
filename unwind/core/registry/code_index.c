#include "unwind/core/registry/code_index.h"

#include "unwind/core/registry/code_search.h"
#include "unwind/core/registry/pool.h"
#include "unwind/core/registry/writer_lock.h"

CALLED_FROM_ASSEMBLY START_UP_DATA struct code_index code_index;

#define PROVIDER_RANK (UINT64_C(1) << 61)
enum { FIRST_ADDRESS_BIT = 64, MAX_RETIRED = 64 };

static _Alignas(CACHE_LINE_BYTES) struct {
  uint64_t last_rank;
  uint64_t longest; /* No range has ever been longer. */
  size_t range_count;
  /* Unlinked cells wait here, so that readers start again once for a batch of removals. */
  uint32_t takeovers, retired_count;
  struct retired {
    void *range, *node, *group;
  } retired[MAX_RETIRED];
} writer;

static struct pool ranges, nodes, groups;

static void shared_store(void *to, const void *from, size_t size) {
#pragma GCC unroll 8
  for (size_t i = 0; i < size / sizeof(shared_word); i++)
    __atomic_store_n((shared_word *)to + i, ((const shared_word *)from)[i], __ATOMIC_RELAXED);
}

static void store_word(uint64_t *word, uint64_t value) {
  shared_store(word, &value, sizeof value);
}

static void publish(_Atomic uint64_t *word, uint64_t value) {
  atomic_store_explicit(word, value, memory_order_release);
}

/* Whoever sees the new version sees all earlier changes, and whoever sees a later change sees it. */
static void change_version(void) {
  publish(&code_index.version, LOAD_RELAXED(code_index.version) + 1);
  atomic_thread_fence(memory_order_release);
}

static bool is_range(uint64_t link) {
  return (link & LINK_IS_RANGE) != 0;
}

ALWAYS_INLINE struct code_bounds bounds_of(uint64_t link) {
  const shared_word *words = pointer_at(link & ~(uint64_t)LINK_IS_RANGE);
  return (struct code_bounds){words[0], words[1], words[2]};
}

ALWAYS_INLINE uint64_t greater(uint64_t one, uint64_t other) {
  return one > other ? one : other;
}

/* Makes a node's bounds tight. Returns whether anything changed. */
ALWAYS_INLINE bool review(struct code_node *node) {
  const uint64_t low = LOAD_RELAXED(node->child[0]), high = LOAD_RELAXED(node->child[1]);
  const uint64_t end = greater(bounds_of(low).end, bounds_of(high).end);
  const uint64_t rank =
      (greater(bounds_of(low).rank, bounds_of(high).rank) & -(uint64_t)RANK_UNIT) |
      node_bit(node->bounds.rank);
  if (rank == node->bounds.rank && end == node->bounds.end)
    return false;
  store_word(&node->bounds.rank, rank);
  store_word(&node->bounds.end, end);
  return true;
}

/* Whether any code beneath a link has an address of `code`. */
ALWAYS_INLINE bool overlaps_beneath(uint64_t link, const struct code *code) {
  if (bounds_of(link).start >= code->end || bounds_of(link).end <= code->start)
    return false;
  struct found_code found;
  struct code_search search = {code->start, code->end, ALL_CODE, .best = &found};
  search_begin(NULL, address_of(&code_index), &search);
  search_beneath(NULL, &search, link, KEY_BITS);
  return found.rank != 0;
}

static uint32_t highest_bit(uint64_t word) {
  return 63 - (uint32_t)__builtin_clzll(word | 1);
}

/* The highest bit in which two keys differ. */
ALWAYS_INLINE uint32_t parting_bit(struct code_bounds one, struct code_bounds other) {
  return one.start != other.start ? FIRST_ADDRESS_BIT + highest_bit(one.start ^ other.start)
                                  : highest_bit((one.rank ^ other.rank) / RANK_UNIT);
}

/* The key's bits from that one upwards, within its word. */
ALWAYS_INLINE uint64_t key_from(struct code_bounds key, uint32_t bit) {
  if (UNLIKELY(bit < FIRST_ADDRESS_BIT))
    return key.rank / RANK_UNIT >> bit;
  return key.start >> bit % 64;
}

ALWAYS_INLINE size_t side_of(struct code_bounds key, uint32_t bit) {
  return key_from(key, bit) % 2;
}

ALWAYS_INLINE bool is_beneath(struct code_bounds key, struct code_bounds node) {
  const uint32_t bit = node_bit(node.rank);
  if (UNLIKELY(bit < FIRST_ADDRESS_BIT))
    return key.start == node.start && (key.rank ^ node.rank) / RANK_UNIT >> bit <= 1;
  return (key.start ^ node.start) >> bit % 64 <= 1;
}

/* So that a node's bounds hold at every instant, it is widened before anything goes beneath it. */
ALWAYS_INLINE void widen(struct code_node *node, struct code_bounds key) {
  store_word(
      &node->bounds.rank,
      greater(key.rank - key.rank % RANK_UNIT + node_bit(node->bounds.rank), node->bounds.rank));
  store_word(&node->bounds.end, greater(key.end, node->bounds.end));
}

/* Every other range is beneath a branch that the new one's path passes, so it meets them on its
   way. Returns whether it is code that overlaps any. */
static NOINLINE bool insert(struct code_range *range, struct code_node *new_node) {
  const uint64_t new_link = address_of(range) + LINK_IS_RANGE;
  const struct code_bounds key = bounds_of(new_link);
  const bool is_code = code_kind_of(key.rank) != CODE_RECORDS;
  /* Above this bit, the starts of all ranges that could overlap it take the same way. */
  const uint32_t near_bit = FIRST_ADDRESS_BIT + highest_bit((key.start - writer.longest) ^ key.end);
  code_link *place = &code_index.root;
  uint64_t link;
  while (!is_range(link = LOAD_RELAXED(*place))) {
    struct code_node *node = pointer_at(link);
    const uint32_t bit = node_bit(node->bounds.rank);
    const uint64_t side = (key.start ^ node->bounds.start) >> bit % 64;
    if (bit <= near_bit || side > 1)
      break;
    widen(node, key);
    place = &node->child[side];
  }
  bool overlaps = false;
  while (!is_range(link = LOAD_RELAXED(*place)) && is_beneath(key, bounds_of(link))) {
    struct code_node *node = pointer_at(link);
    const size_t side = side_of(key, node_bit(node->bounds.rank));
    widen(node, key);
    overlaps = overlaps ||
               (is_code && overlaps_beneath(LOAD_RELAXED(node->child[1 - side]), &range->code));
    place = &node->child[side];
  }
  overlaps = overlaps || (is_code && overlaps_beneath(link, &range->code));
  const uint32_t bit = parting_bit(key, bounds_of(link));
  const uint64_t free_bits = bit >= FIRST_ADDRESS_BIT ? (UINT64_C(2) << bit % 64) - 1 : 0;
  store_word(&new_node->bounds.start, key.start & ~free_bits);
  store_word(&new_node->bounds.rank, bit);
  STORE_RELAXED(new_node->child[side_of(key, bit)], new_link);
  STORE_RELAXED(new_node->child[1 - side_of(key, bit)], link);
  review(new_node);
  publish(place, address_of(new_node));
  return overlaps;
}

static void release(struct retired cells) {
  pool_give(&ranges, cells.range);
  pool_give(&nodes, cells.node);
  pool_give(&groups, cells.group);
}

struct code_range *code_index_add(enum code_kind kind, const struct code *code) {
  const uint64_t root = LOAD_RELAXED(code_index.root);
  const bool is_group = code_is_group(kind, code);
  const struct retired cells = {
      pool_take(&ranges, sizeof(struct code_range), 0),
      root != 0 ? pool_take(&nodes, sizeof(struct code_node), 0) : NULL,
      is_group ? pool_take(&groups, sizeof(struct fde_group) + sizeof(void *), 0) : NULL};
  struct code_range *range = cells.range;
  if (range == NULL || (root != 0 && cells.node == NULL) || (is_group && cells.group == NULL)) {
    release(cells);
    return NULL;
  }
  struct code copy = *code;
  if (is_group) {
    shared_store(cells.group, code->owner, sizeof(struct fde_group));
    copy.owner = cells.group;
  }
  shared_store(&range->code, &copy, sizeof copy);
  range->next = NULL;
  writer.last_rank += RANK_UNIT;
  publish(&range->rank, writer.last_rank | kind | (kind == CODE_PROVIDER ? PROVIDER_RANK : 0));
  writer.range_count++;
  writer.longest = greater(writer.longest, code->end - code->start);

  publish(&code_index.latest, 0);
  if (root == 0)
    publish(&code_index.root, address_of(range) + LINK_IS_RANGE);
  if (root != 0 && insert(range, cells.node)) {
    publish(&code_index.overlaps, LOAD_RELAXED(code_index.overlaps) + RANK_UNIT);
    change_version();
  } else {
    publish(&code_index.latest, address_of(range));
  }
  return range;
}

/* Returns the node that went with the range; null if that was the last. */
static struct code_node *unlink_range(uint64_t link) {
  static code_link *path[KEY_BITS + 1];
  const struct code_bounds key = bounds_of(link);
  size_t depth = 0;
  struct code_node *parent = NULL;
  for (code_link *place = &code_index.root; LOAD_RELAXED(*place) != link;
       place = &parent->child[side_of(key, node_bit(parent->bounds.rank))]) {
    path[depth++] = place;
    parent = pointer_at(LOAD_RELAXED(*place));
  }
  if (parent == NULL) {
    publish(&code_index.root, 0);
    return NULL;
  }
  publish(path[--depth],
          LOAD_RELAXED(parent->child[1 - side_of(key, node_bit(parent->bounds.rank))]));
  while (depth != 0 && review(pointer_at(LOAD_RELAXED(*path[depth - 1]))))
    depth--;
  return parent;
}

void code_index_remove(struct code_range *range) {
  void *group =
      code_is_group(range->rank, &range->code) ? pointer_at(address_of(range->code.owner)) : NULL;
  publish(&code_index.latest, 0);
  struct code_node *node = unlink_range(address_of(range) + LINK_IS_RANGE);
  STORE_RELAXED(range->rank, 0);
  atomic_thread_fence(memory_order_release); /* Its owner may now reuse its record. */

  if (UNLIKELY(writer.takeovers != lock_takeovers))
    writer.retired_count = 0;
  writer.takeovers = lock_takeovers;
  writer.retired[writer.retired_count++] = (struct retired){range, node, group};
  /* Batches shrink with the index, or the last few cells would pin their chunks. */
  if (writer.retired_count <= --writer.range_count / MAX_RETIRED &&
      writer.retired_count < MAX_RETIRED)
    return;
  change_version();
  while (writer.retired_count != 0)
    release(writer.retired[--writer.retired_count]);
}
