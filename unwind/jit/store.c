#include "unwind/jit/store.h"

#include <string.h>

#include "unwind/core/base/system.h"
#include "unwind/core/registry/pool.h"

enum {
  MIN_SLAB_ORDER = 16,
  SLOT_STEP = 4, /* Small slots differ by this much, and larger ones by an eighth. */
  MAX_SMALL_SLOT = 256,
  OPEN_LISTS = 127,
  CIE_ROOM = 40,
};

/* A mapping, cut into slots of one size that share a CIE:  CIE | pointer to this | slots. */
struct slab {
  uint8_t *memory;
  struct slab *next, **link; /* In an open list while it has room, and a spare list when unused. */
  struct cie_plan cie;
  uint32_t order; /* It has 2^order bytes. */
  uint32_t slot_size, live_slots;
  uint32_t untouched;  /* Where the slots that were never used begin. */
  uint32_t first_free; /* A freed slot, which holds the offset of the next; or 0. */
  uint32_t era;
};

enum { FIRST_SLOT = CIE_ROOM + sizeof(struct slab *) };

_Static_assert(sizeof(struct slab) == CACHE_LINE_BYTES, "a cell of a pool");
static struct pool_storage first_slabs;
static struct pool slab_pool = {.cell_size = sizeof(struct slab), .storage = &first_slabs};
static struct slab *open_slabs[OPEN_LISTS]; /* By a hash of the slot size and the CIE. */
static struct slab *spare_slabs[33];        /* By order. They hold no pages. */

/* An empty slab that has touched few pages keeps them, so that adding and removing functions in turn
   makes no system call. Only the latest few do: kinds of slab are as many as personalities. */
static struct slab *idle_slabs[8];

/* Slabs of an earlier era keep their records, and are never used again. */
static void enter_era(void) {
  static uint32_t era;
  if (LIKELY(era == registry_era))
    return;
  memset(open_slabs, 0, sizeof open_slabs);
  memset(spare_slabs, 0, sizeof spare_slabs);
  memset(idle_slabs, 0, sizeof idle_slabs);
  era = registry_era;
}

static uint32_t order_to_hold(size_t size) {
  return 64 - (uint32_t)__builtin_clzl(size - 1);
}

static size_t slot_size_for(size_t size) {
  const size_t step = size <= MAX_SMALL_SLOT ? SLOT_STEP : (size_t)1 << (order_to_hold(size) - 4);
  return (size + step - 1) & ~(step - 1);
}

static struct slab **open_list(size_t slot_size, const struct cie_plan *cie) {
  return &open_slabs[(slot_size + cie->personality + cie->is_near) % OPEN_LISTS];
}

static void link_slab(struct slab **list, struct slab *slab) {
  slab->next = *list;
  slab->link = list;
  if (slab->next != NULL)
    slab->next->link = &slab->next;
  *list = slab;
}

static void unlink_slab(struct slab *slab) {
  *slab->link = slab->next;
  if (slab->next != NULL)
    slab->next->link = slab->link;
}

static size_t slab_size(const struct slab *slab) {
  return (size_t)1 << slab->order;
}

static bool is_full(const struct slab *slab) {
  return slab->first_free == 0 && slab->slot_size > slab_size(slab) - slab->untouched;
}

static struct slab *find_slab(struct slab *list, size_t slot_size, const struct cie_plan *cie) {
  while (list != NULL && (list->slot_size != slot_size || list->cie.is_near != cie->is_near ||
                          list->cie.personality != cie->personality))
    list = list->next;
  return list;
}

static struct slab *unused_slab(uint32_t order) {
  struct slab *slab = spare_slabs[order];
  if (slab != NULL) {
    unlink_slab(slab);
    return slab;
  }
  slab = pool_take(&slab_pool);
  if (slab == NULL)
    return NULL;
  *slab =
      (struct slab){.memory = system_map((size_t)1 << order), .order = order, .era = registry_era};
  if (slab->memory != NULL)
    return slab;
  pool_give(&slab_pool, slab);
  return NULL;
}

static struct slab *open_slab(size_t slot_size, const struct cie_plan *cie) {
  const uint32_t order = order_to_hold(FIRST_SLOT + slot_size);
  struct slab *slab = unused_slab(order > MIN_SLAB_ORDER ? order : MIN_SLAB_ORDER);
  if (slab == NULL)
    return NULL;
  slab->cie = *cie;
  slab->slot_size = (uint32_t)slot_size;
  slab->untouched = FIRST_SLOT;
  slab->first_free = 0;
  struct writer head = writer_in(slab->memory, CIE_ROOM);
  put_cie(&head, cie);
  memcpy(slab->memory + CIE_ROOM, &slab, sizeof(struct slab *));
  link_slab(open_list(slot_size, cie), slab);
  return slab;
}

uint8_t *store_allocate(size_t size, const struct cie_plan *cie, struct code *code) {
  if (size > INT32_MAX)
    return NULL;
  enter_era();
  const size_t slot_size = slot_size_for(size);
  struct slab *slab = find_slab(*open_list(slot_size, cie), slot_size, cie);
  if (slab == NULL)
    slab = open_slab(slot_size, cie);
  if (slab == NULL)
    return NULL;
  uint32_t slot = slab->first_free;
  if (slot != 0) {
    memcpy(&slab->first_free, slab->memory + slot, sizeof slab->first_free);
  } else {
    slot = slab->untouched;
    slab->untouched += slab->slot_size;
  }
  slab->live_slots++;
  if (is_full(slab))
    unlink_slab(slab);
  code->data = slab->memory + slot;
  code->readable_before = slot;
  code->readable_after = (uint32_t)size;
  return slab->memory + slot;
}

static void retire(struct slab *slab) {
  unlink_slab(slab);
  pages_discard(slab->memory, slab_size(slab));
  link_slab(&spare_slabs[slab->order], slab);
}

static void note_empty(struct slab *slab) {
  static size_t turn;
  size_t place = 0;
  while (place < COUNT_OF(idle_slabs) && idle_slabs[place] != slab)
    place++;
  const bool is_listed = place < COUNT_OF(idle_slabs);
  if (slab->untouched > FEWEST_BYTES_TO_DISCARD) {
    if (is_listed)
      idle_slabs[place] = NULL;
    retire(slab);
  } else if (!is_listed) {
    struct slab **oldest = &idle_slabs[turn++ % COUNT_OF(idle_slabs)];
    if (*oldest != NULL && (*oldest)->live_slots == 0)
      retire(*oldest);
    *oldest = slab;
  }
}

void store_free(const struct code *code) {
  const uint32_t slot = code->readable_before;
  struct slab *slab = pointer_at(load_word(address_of(code->data) - slot + CIE_ROOM));
  if (slab->era != registry_era)
    return;
  if (is_full(slab))
    link_slab(open_list(slab->slot_size, &slab->cie), slab);
  memcpy(slab->memory + slot, &slab->first_free, sizeof slab->first_free);
  slab->first_free = slot;
  if (--slab->live_slots == 0)
    note_empty(slab);
}

/* A block follows a word that holds its offset in the slab. */
void *store_take(size_t size) {
  struct code code;
  const size_t words = 1 + (size + WORD_BYTES - 1) / WORD_BYTES;
  uint64_t *block = (void *)store_allocate(words * WORD_BYTES, &(struct cie_plan){0}, &code);
  if (block == NULL)
    return NULL;
  *block = code.readable_before;
  return block + 1;
}

void store_give(void *block) {
  const uint64_t *head = (uint64_t *)block - 1;
  store_free(&(struct code){.data = head, .readable_before = (uint32_t)*head});
}

const struct heap store_heap = {store_take, store_give};
