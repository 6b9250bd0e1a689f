#include "unwind/core/registry/fde_run.h"

#include "unwind/core/registry/pool.h"
#include "unwind/core/registry/sorted_fdes.h"

enum {
  MOST_BYTES_NEVER_SORTED = 2048,
  SCANS_WORTH_A_SORT = 4,
  /* A reader that a signal handler jumped out of never finishes, nor one that fork left behind.
     The first is far rarer than one that is only held up. */
  MAX_WAIT_MILLISECONDS = 30000,
  MAX_WAIT_MILLISECONDS_IN_CHILD = 1000,
};

static struct pool_storage first_runs;
static struct pool runs = {
    .cell_size = sizeof(struct fde_run), .keeps_pages = true, .storage = &first_runs};

struct fde_run *fde_run_new(void) {
  struct fde_run *run = pool_take(&runs);
  if (run != NULL) {
    STORE_RELAXED(run->bytes_scanned, 0);
    STORE_RELAXED(run->sorted, NULL);
  }
  return run;
}

void fde_run_free(struct fde_run *run) {
  /* Either a reader sees that the stamp has gone, or we see the reader. */
  atomic_thread_fence(memory_order_seq_cst);
  for (uint32_t waited = 0, readers; (readers = atomic_load(&run->readers)) != 0; waited++) {
    if (waited == MAX_WAIT_MILLISECONDS ||
        (waited == MAX_WAIT_MILLISECONDS_IN_CHILD && fork_count() != 0))
      return;
    wait_briefly(&run->readers, readers);
  }
  sorted_fdes_free(atomic_load(&run->sorted));
  pool_give(&runs, run);
}

static void begin_scan(const struct fde_run *run, uint64_t first, struct table_scan *scan) {
  const uint64_t end = first + run->size;
  table_scan_begin(scan, end, run->bases,
                   (struct probed_pages){.known_begin = run->table, .known_end = end});
}

/* One reader takes the count of bytes scanned, and with it the job. */
static bool should_sort(struct fde_run *run) {
  uint64_t scanned = LOAD_RELAXED(run->bytes_scanned);
  const uint64_t cost = (uint64_t)run->size * (run->ascends ? 1 : SCANS_WORTH_A_SORT);
  return scanned > cost && atomic_load(&run->sorted) == NULL &&
         atomic_compare_exchange_strong(&run->bytes_scanned, &scanned, 0);
}

static struct scanned_fde search_run(struct fde_run *run, uint64_t first, uint64_t start,
                                     uint64_t end) {
  struct table_scan scan;
  if (should_sort(run)) {
    begin_scan(run, first, &scan);
    struct sorted_fdes *made = sorted_fdes_make(&scan, first, run->ascends);
    if (!atomic_compare_exchange_strong(&run->sorted, &(struct sorted_fdes *){NULL}, made))
      sorted_fdes_free(made);
  }
  begin_scan(run, first, &scan);
  const struct sorted_fdes *sorted = atomic_load(&run->sorted);
  struct scanned_fde fde;
  if (sorted != NULL && sorted_fdes_search(sorted, &scan, start, end, &fde))
    return fde;
  fde = table_scan_find(&scan, first, start, end);
  if (run->size > MOST_BYTES_NEVER_SORTED)
    atomic_fetch_add_explicit(&run->bytes_scanned, fde.record != 0 ? fde.next - first : run->size,
                              memory_order_relaxed);
  return fde;
}

bool fde_run_narrow(struct found_code *found, uint64_t start, uint64_t end) {
  struct fde_run *run = pointer_at(address_of(found->code.owner));
  struct scanned_fde fde = {0};
  atomic_fetch_add(&run->readers, 1);
  if (atomic_load(&found->range->stamp) == found->stamp)
    fde = search_run(run, address_of(found->code.data), start, end);
  atomic_fetch_sub(&run->readers, 1);
  if (fde.record != 0)
    code_select_fde(&found->code, fde.record, fde.start, fde.end);
  return fde.record != 0;
}
