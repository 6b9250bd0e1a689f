#include "unwind/jit/store.h"

#include <string.h>

#include "unwind/core/base/system.h"
#include "unwind/core/registry/pool.h"
#include "unwind/core/registry/writer_lock.h"

enum {
  MIN_SLAB_ORDER = 16,
  CELL_STEP = 4, /* Small cells differ by this much, and larger ones by an eighth. */
  MAX_SMALL_CELL = 256,
  OPEN_LISTS = 127,
  CIE_ROOM = 40,
};

/* A mapping, cut into cells of one size that share a CIE:  CIE | pointer to this | cells. */
struct slab {
  struct pool_mapping mapping;
  struct slab *next, **link; /* In an open list while it has room, and a spare list when unused. */
  struct cie_plan cie;
  uint32_t cell_size, live_cells;
  uint32_t untouched;  /* Where the cells that were never used begin. */
  uint32_t first_free; /* A freed cell, which holds the offset of the next; or 0. */
  uint32_t takeovers;
};

enum { FIRST_CELL = CIE_ROOM + sizeof(struct slab *) };

static struct pool_storage first_slabs;
static struct pool slab_pool = {
    .cell_size = sizeof(struct slab), .outlasts_code = true, .storage = &first_slabs};
static struct slab *open_slabs[OPEN_LISTS]; /* By a hash of the cell size and the CIE. */
static struct slab *spare_slabs[33]; /* By the logarithm of their size. They hold no pages. */

/* An empty slab that has touched few pages keeps them, so that adding and removing functions in turn
   makes no system call. Only the latest few do: kinds of slab are as many as personalities. */
static struct slab *idle_slabs[8];

/* After a takeover of the lock, the earlier slabs keep their records, and are never used again. */
static void note_takeover(void) {
  static uint32_t takeovers;
  if (LIKELY(takeovers == lock_takeovers))
    return;
  memset(open_slabs, 0, sizeof open_slabs);
  memset(spare_slabs, 0, sizeof spare_slabs);
  memset(idle_slabs, 0, sizeof idle_slabs);
  takeovers = lock_takeovers;
}

static uint32_t order_to_hold(size_t size) {
  return 64 - (uint32_t)__builtin_clzl(size - 1);
}

static size_t cell_size_for(size_t size) {
  const size_t step = size <= MAX_SMALL_CELL ? CELL_STEP : (size_t)1 << (order_to_hold(size) - 4);
  return (size + step - 1) & ~(step - 1);
}

static struct slab **open_list(size_t cell_size, const struct cie_plan *cie) {
  return &open_slabs[(cell_size + cie->personality + cie->is_near) % OPEN_LISTS];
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

static bool is_full(const struct slab *slab) {
  return slab->first_free == 0 && slab->cell_size > slab->mapping.size - slab->untouched;
}

static struct slab *find_slab(struct slab *list, size_t cell_size, const struct cie_plan *cie) {
  while (list != NULL && (list->cell_size != cell_size || list->cie.is_near != cie->is_near ||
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
  const size_t size = (size_t)1 << order;
  *slab = (struct slab){.mapping = {.pages = system_map(size), .size = size},
                        .takeovers = lock_takeovers};
  if (slab->mapping.pages == NULL) {
    pool_give(&slab_pool, slab);
    return NULL;
  }
  pools_adopt(&slab->mapping);
  return slab;
}

static struct slab *open_slab(size_t cell_size, const struct cie_plan *cie) {
  const uint32_t order = order_to_hold(FIRST_CELL + cell_size);
  struct slab *slab = unused_slab(order > MIN_SLAB_ORDER ? order : MIN_SLAB_ORDER);
  if (slab == NULL)
    return NULL;
  slab->cie = *cie;
  slab->cell_size = (uint32_t)cell_size;
  slab->untouched = FIRST_CELL;
  slab->first_free = 0;
  struct writer head = writer_in(slab->mapping.pages, CIE_ROOM);
  put_cie(&head, cie);
  memcpy(slab->mapping.pages + CIE_ROOM, &slab, sizeof(struct slab *));
  link_slab(open_list(cell_size, cie), slab);
  return slab;
}

uint8_t *store_allocate(size_t size, const struct cie_plan *cie, struct code *code) {
  if (size > INT32_MAX)
    return NULL;
  note_takeover();
  const size_t cell_size = cell_size_for(size);
  struct slab *slab = find_slab(*open_list(cell_size, cie), cell_size, cie);
  if (slab == NULL)
    slab = open_slab(cell_size, cie);
  if (slab == NULL)
    return NULL;
  uint32_t cell = slab->first_free;
  if (cell != 0) {
    memcpy(&slab->first_free, slab->mapping.pages + cell, sizeof slab->first_free);
  } else {
    cell = slab->untouched;
    slab->untouched += slab->cell_size;
  }
  slab->live_cells++;
  if (is_full(slab))
    unlink_slab(slab);
  code->data = slab->mapping.pages + cell;
  code->readable_before = cell;
  code->readable_after = (uint32_t)size;
  return slab->mapping.pages + cell;
}

static void retire(struct slab *slab) {
  unlink_slab(slab);
  pages_discard(slab->mapping.pages, slab->mapping.size);
  link_slab(&spare_slabs[order_to_hold(slab->mapping.size)], slab);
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
    if (*oldest != NULL && (*oldest)->live_cells == 0)
      retire(*oldest);
    *oldest = slab;
  }
}

void store_free(const struct code *code) {
  const uint32_t cell = code->readable_before;
  struct slab *slab = pointer_at(load_word(address_of(code->data) - cell + CIE_ROOM));
  if (slab->takeovers != lock_takeovers)
    return;
  if (is_full(slab))
    link_slab(open_list(slab->cell_size, &slab->cie), slab);
  memcpy(slab->mapping.pages + cell, &slab->first_free, sizeof slab->first_free);
  slab->first_free = cell;
  if (--slab->live_cells == 0)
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
