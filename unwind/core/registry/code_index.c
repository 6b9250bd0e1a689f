#include "unwind/core/registry/code_index.h"

#include "unwind/core/registry/code_search.h"
#include "unwind/core/registry/pool.h"
#include "unwind/core/registry/writer_lock.h"

/* On a line of its own: writers change it, and most readers come here only on a cache miss. */
_Alignas(CACHE_LINE_BYTES) CALLED_FROM_ASSEMBLY START_UP_DATA struct code_index code_index = {
    .version = {{.stamp = STAMP_COVERED | CODE_TABLE}, {.stamp = STAMP_COVERED | CODE_BUILT}}};

#define PROVIDER_RANK (UINT64_C(1) << 61)
enum { FIRST_ADDRESS_BIT = 64, MAX_RETIRED = 64 };

static _Alignas(CACHE_LINE_BYTES) struct {
  uint64_t last_stamp;
  uint64_t longest; /* No range has ever been longer. */
  size_t range_count;
  /* Unlinked cells wait here, so that readers start again once for a batch of removals. */
  uint32_t takeovers, retired_count;
  struct retired {
    void *range, *node, *group;
  } retired[MAX_RETIRED];
} writer;

static struct pool_storage first_ranges, first_nodes, first_groups;
static struct pool ranges = {.cell_size = sizeof(struct code_range), .storage = &first_ranges};
static struct pool nodes = {.cell_size = sizeof(struct code_node), .storage = &first_nodes};
static struct pool groups = {.cell_size = sizeof(struct fde_group) + sizeof(void *),
                             .storage = &first_groups};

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
  const uint64_t version = LOAD_RELAXED(code_index.version[CODE_TABLE].stamp) + STAMP_STEP;
  STORE_RELAXED(code_index.version[CODE_BUILT].stamp, version + CODE_BUILT);
  publish(&code_index.version[CODE_TABLE].stamp, version);
  atomic_thread_fence(memory_order_release);
}

static bool is_range(uint64_t link) {
  return (link & LINK_IS_RANGE) != 0;
}

ALWAYS_INLINE struct code_bounds bounds_of(uint64_t link) {
  const shared_word *words = pointer_at(link & ~(uint64_t)LINK_IS_RANGE);
  return (struct code_bounds){words[0], words[1], words[2]};
}

static bool is_bare(uint64_t stamp) {
  return (stamp & STAMP_COVERED) == 0 && code_kind_of(stamp) <= CODE_BUILT;
}

static bool has_bare(uint64_t link) {
  const uint64_t stamp = bounds_of(link).stamp;
  return is_range(link) ? is_bare(stamp) : (stamp & NODE_HAS_BARE) != 0;
}

ALWAYS_INLINE uint64_t greater(uint64_t one, uint64_t other) {
  return one > other ? one : other;
}

/* Makes a node's bounds tight. Returns whether anything changed. */
ALWAYS_INLINE bool review(struct code_node *node) {
  const uint64_t low = LOAD_RELAXED(node->child[0]), high = LOAD_RELAXED(node->child[1]);
  const uint64_t end = greater(bounds_of(low).end, bounds_of(high).end);
  const uint64_t stamp =
      (greater(bounds_of(low).stamp, bounds_of(high).stamp) & -(uint64_t)STAMP_STEP) |
      (has_bare(low) || has_bare(high) ? NODE_HAS_BARE : 0) | node_bit(node->bounds.stamp);
  if (stamp == node->bounds.stamp && end == node->bounds.end)
    return false;
  store_word(&node->bounds.stamp, stamp);
  store_word(&node->bounds.end, end);
  return true;
}

/* Covers the bare ranges that overlap `code`, from the highest down. Each range is covered only once.
   Bare ranges are disjoint, so the first that lies below `code` ends the job: that gives false. */
static bool cover(uint64_t link, const struct code *code) { // NOLINT(misc-no-recursion)
  const struct code_bounds bounds = bounds_of(link);
  if (!has_bare(link) || bounds.start >= code->end)
    return true;
  if (bounds.end <= code->start)
    return false;
  if (is_range(link)) {
    STORE_RELAXED(((struct code_range *)pointer_at(link - LINK_IS_RANGE))->stamp,
                  bounds.stamp | STAMP_COVERED);
    return true;
  }
  struct code_node *node = pointer_at(link);
  const bool goes_on =
      cover(LOAD_RELAXED(node->child[1]), code) && cover(LOAD_RELAXED(node->child[0]), code);
  review(node);
  return goes_on;
}

/* Whether anything, even a table's own bytes, may overlap `code`. */
static bool may_overlap(uint64_t link, const struct code *code) {
  for (;;) {
    const struct code_bounds bounds = bounds_of(link);
    if (bounds.start >= code->end || bounds.end <= code->start)
      return false;
    if (is_range(link))
      return true;
    const struct code_node *node = pointer_at(link);
    const uint64_t low = LOAD_RELAXED(node->child[0]), high = LOAD_RELAXED(node->child[1]);
    if (bounds_of(low).end <= code->start)
      link = high;
    else if (bounds_of(high).start >= code->end)
      link = low;
    else
      return true;
  }
}

static uint32_t highest_bit(uint64_t word) {
  return 63 - (uint32_t)__builtin_clzll(word | 1);
}

/* The highest bit in which two keys differ. */
ALWAYS_INLINE uint32_t parting_bit(struct code_bounds one, struct code_bounds other) {
  return one.start != other.start ? FIRST_ADDRESS_BIT + highest_bit(one.start ^ other.start)
                                  : highest_bit((one.stamp ^ other.stamp) / STAMP_STEP);
}

/* The key's bits from that one upwards, within its word. */
ALWAYS_INLINE uint64_t key_from(struct code_bounds key, uint32_t bit) {
  if (UNLIKELY(bit < FIRST_ADDRESS_BIT))
    return key.stamp / STAMP_STEP >> bit;
  return key.start >> bit % 64;
}

ALWAYS_INLINE size_t side_of(struct code_bounds key, uint32_t bit) {
  return key_from(key, bit) % 2;
}

ALWAYS_INLINE bool is_beneath(struct code_bounds key, struct code_bounds node) {
  const uint32_t bit = node_bit(node.stamp);
  if (UNLIKELY(bit < FIRST_ADDRESS_BIT))
    return key.start == node.start && (key.stamp ^ node.stamp) / STAMP_STEP >> bit <= 1;
  return (key.start ^ node.start) >> bit % 64 <= 1;
}

/* Covers what `code` overlaps beneath a link. Returns whether it, or an earlier one, may overlap. */
ALWAYS_INLINE bool meet(uint64_t link, const struct code *code, bool has_met) {
  const struct code_bounds bounds = bounds_of(link);
  if ((has_met && !has_bare(link)) || bounds.start >= code->end || bounds.end <= code->start)
    return has_met;
  if (has_bare(link))
    cover(link, code);
  return has_met || may_overlap(link, code);
}

/* So that a node's bounds hold at every instant, it is widened before anything goes beneath it. */
ALWAYS_INLINE void widen(struct code_node *node, uint64_t rank, uint64_t bareness, uint64_t end) {
  const uint64_t stamp = node->bounds.stamp;
  store_word(&node->bounds.stamp, greater(rank | stamp % STAMP_STEP, stamp) | bareness);
  store_word(&node->bounds.end, greater(end, node->bounds.end));
}

/* Every other range is beneath a branch that the new one's path passes, so a bare range meets them on
   its way. Returns whether it may overlap any. */
static NOINLINE bool insert(struct code_range *range, struct code_node *new_node) {
  const uint64_t new_link = address_of(range) + LINK_IS_RANGE;
  const struct code_bounds key = bounds_of(new_link);
  const uint64_t rank = key.stamp - key.stamp % STAMP_STEP;
  const uint64_t bareness = is_bare(key.stamp) ? NODE_HAS_BARE : 0;
  /* Above this bit, the starts of all ranges that could overlap it take the same way. */
  const uint32_t near_bit = FIRST_ADDRESS_BIT + highest_bit((key.start - writer.longest) ^ key.end);
  code_link *place = &code_index.root;
  uint64_t link;
  while (!is_range(link = LOAD_RELAXED(*place))) {
    struct code_node *node = pointer_at(link);
    const uint32_t bit = node_bit(node->bounds.stamp);
    const uint64_t side = (key.start ^ node->bounds.start) >> bit % 64;
    if (bit <= near_bit || side > 1)
      break;
    widen(node, rank, bareness, key.end);
    place = &node->child[side];
  }
  bool overlaps = false;
  while (!is_range(link = LOAD_RELAXED(*place)) && is_beneath(key, bounds_of(link))) {
    struct code_node *node = pointer_at(link);
    const size_t side = side_of(key, node_bit(node->bounds.stamp));
    widen(node, rank, bareness, key.end);
    if (bareness != 0)
      overlaps = meet(LOAD_RELAXED(node->child[1 - side]), &range->code, overlaps);
    place = &node->child[side];
  }
  if (bareness != 0)
    overlaps = meet(link, &range->code, overlaps);
  const uint32_t bit = parting_bit(key, bounds_of(link));
  const uint64_t free_bits = bit >= FIRST_ADDRESS_BIT ? (UINT64_C(2) << bit % 64) - 1 : 0;
  store_word(&new_node->bounds.start, key.start & ~free_bits);
  store_word(&new_node->bounds.stamp, bit);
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
  const struct retired cells = {pool_take(&ranges), root != 0 ? pool_take(&nodes) : NULL,
                                is_group ? pool_take(&groups) : NULL};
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
  writer.last_stamp += STAMP_STEP;
  STORE_RELAXED(range->stamp,
                writer.last_stamp | kind | (kind == CODE_PROVIDER ? PROVIDER_RANK : 0));
  writer.range_count++;
  writer.longest = greater(writer.longest, code->end - code->start);

  /* A provider is not bare, so the nodes on its own path may cease to have any that is. */
  bool overlaps = kind == CODE_PROVIDER && root != 0 && meet(root, code, false);
  if (root == 0)
    publish(&code_index.root, address_of(range) + LINK_IS_RANGE);
  else
    overlaps |= insert(range, cells.node);
  if (overlaps)
    change_version();
  publish(&code_index.latest, overlaps || kind == CODE_RECORDS ? 0 : address_of(range));
  return range;
}

/* Returns the node that went with the range; null if that was the last. */
static struct code_node *unlink_range(uint64_t link) {
  static code_link *path[KEY_BITS + 1];
  const struct code_bounds key = bounds_of(link);
  size_t depth = 0;
  struct code_node *parent = NULL;
  for (code_link *place = &code_index.root; LOAD_RELAXED(*place) != link;
       place = &parent->child[side_of(key, node_bit(parent->bounds.stamp))]) {
    path[depth++] = place;
    parent = pointer_at(LOAD_RELAXED(*place));
  }
  if (parent == NULL) {
    publish(&code_index.root, 0);
    return NULL;
  }
  publish(path[--depth],
          LOAD_RELAXED(parent->child[1 - side_of(key, node_bit(parent->bounds.stamp))]));
  while (depth != 0 && review(pointer_at(LOAD_RELAXED(*path[depth - 1]))))
    depth--;
  return parent;
}

void code_index_remove(struct code_range *range) {
  const uint64_t stamp = LOAD_RELAXED(range->stamp);
  void *group =
      code_is_group(stamp, &range->code) ? pointer_at(address_of(range->code.owner)) : NULL;
  publish(&code_index.latest, 0);
  struct code_node *node = unlink_range(address_of(range) + LINK_IS_RANGE);
  STORE_RELAXED(range->stamp, 0);
  atomic_thread_fence(memory_order_release); /* Its owner may now reuse its record. */

  if (UNLIKELY(writer.takeovers != lock_takeovers))
    writer.retired_count = 0;
  writer.takeovers = lock_takeovers;
  writer.retired[writer.retired_count++] = (struct retired){range, node, group};
  /* Batches shrink with the index, or the last few cells would pin their chunks. */
  const bool is_batch_full = writer.retired_count > --writer.range_count / MAX_RETIRED ||
                             writer.retired_count == MAX_RETIRED;
  if (!is_batch_full && (stamp & STAMP_COVERED) == 0)
    return;
  change_version();
  while (writer.retired_count != 0)
    release(writer.retired[--writer.retired_count]);
}
