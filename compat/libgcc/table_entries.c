#include "compat/libgcc/table_entries.h"

#include "unwind/core/registry/code_search.h"
#include "unwind/core/registry/fde_run.h"
#include "unwind/core/registry/table_scan.h"

enum {
  /* A section is cut into runs where its code jumps by a page or more, so that an entry spans little
     besides its own functions. After this many cuts the rest is one scattered run. */
  MAX_CUTS = 32,
  MAX_RUN_BYTES = 1 << 30,
  MOST_BYTES_SCANNED_AT_A_SPLIT = 256,
};

/* Kept from one table to the next, since small ones share pages. Forgotten at each removal. */
static struct probed_pages probed;

struct run_plan {
  uint64_t first, next; /* The first record, and the one after the last. */
  uint64_t start, end;  /* Of the code. */
  bool is_one_fde, is_scattered, ascends;
};

struct table_job {
  struct handle *handle;
  uint64_t table;
  bool begins_at_fde;
  struct table_scan scan;
};

static void begin_job(struct table_job *job, struct handle *handle, uint64_t table,
                      struct table_bases bases) {
  job->handle = handle;
  job->table = table;
  job->begins_at_fde = false;
  table_scan_begin(&job->scan, UINT64_MAX, bases, probed);
}

static bool add_run(const struct table_job *job, const struct run_plan *plan) {
  const struct table_scan *scan = &job->scan;
  const uint64_t high = scan->high > plan->next ? scan->high : plan->next;
  const uint64_t before = plan->first - scan->low;
  struct code code = {plan->start,
                      plan->end,
                      pointer_at(plan->first),
                      NULL,
                      before < INT32_MAX ? (uint32_t)before : INT32_MAX,
                      high - plan->first < UINT32_MAX ? (uint32_t)(high - plan->first)
                                                      : UINT32_MAX};
  struct fde_run *run = NULL;
  if (!plan->is_one_fde || (scan->bases.text | scan->bases.data) != 0) {
    if ((code.owner = run = fde_run_new()) == NULL)
      return false;
    run->bases = scan->bases;
    run->size = (uint32_t)(plan->next - plan->first);
    run->table = job->table;
    run->is_scattered = plan->is_scattered;
    run->ascends = plan->ascends;
    run->begins_at_fde = job->begins_at_fde;
  }
  struct code_range *entry = registry_add(CODE_TABLE, &code);
  if (entry == NULL) {
    if (run != NULL)
      fde_run_free(run);
    return false;
  }
  entry->next = job->handle->entries;
  __atomic_store_n(&job->handle->entries, entry, __ATOMIC_RELEASE);
  return true;
}

/* Makes a run of `*next` and what follows it, and leaves in `*next` the FDE after that, if any. */
ALWAYS_INLINE struct run_plan gather(struct table_job *job, struct scanned_fde *next, bool may_cut,
                                     bool stops_at_handles) {
  struct scanned_fde fde = *next;
  struct run_plan plan = {fde.record, fde.next, fde.start, fde.end, .ascends = true};
  const uint64_t second = fde.next;
  while ((fde = table_scan_next(&job->scan, fde.next)).record != 0 &&
         fde.record - plan.first < MAX_RUN_BYTES) {
    if (stops_at_handles && handles_find(pointer_at(fde.record)) != NULL) {
      fde.record = 0;
      break;
    }
    if (LIKELY(fde.start - plan.end < PAGE_BYTES)) {
      plan.end = fde.end;
    } else {
      const bool jumps = fde.start >= plan.end || fde.end + PAGE_BYTES <= plan.start;
      if (jumps && may_cut)
        break;
      plan.is_scattered |= jumps;
      plan.ascends &= fde.start >= plan.end;
      plan.start = fde.start < plan.start ? fde.start : plan.start;
      plan.end = fde.end > plan.end ? fde.end : plan.end;
    }
    plan.next = fde.next;
  }
  plan.is_one_fde = plan.next == second;
  *next = fde;
  return plan;
}

static uncoil_status add_runs(struct table_job *job, struct scanned_fde next) {
  for (size_t cuts = 0; next.record != 0; cuts++) {
    const struct run_plan plan = job->begins_at_fde ? gather(job, &next, false, true)
                                                    : gather(job, &next, cuts < MAX_CUTS, false);
    if (!add_run(job, &plan))
      return UNCOIL_NO_MEMORY;
  }
  probed.page[0] = job->scan.probed.page[0];
  probed.page[1] = job->scan.probed.page[1];
  return job->scan.status;
}

uncoil_status table_add_section(struct handle *handle, uint64_t table, struct table_bases bases) {
  struct table_job job;
  begin_job(&job, handle, table, bases);
  return add_runs(&job, table_scan_parse(&job.scan, table));
}

struct holder_search {
  uint64_t record;
  struct code_range *found;
};

static void consider_holder(struct code_range *entry, void *data) {
  struct holder_search *search = data;
  const struct fde_run *run = entry->code.owner;
  if (code_is_run(code_kind_of(entry->stamp), &entry->code) && run->begins_at_fde &&
      search->record != run->table && search->record - address_of(entry->code.data) < run->size)
    search->found = entry;
}

/* The handle whose only entry is a run that has this FDE, or null. */
static struct handle *holder_of(const struct scanned_fde *fde) {
  struct holder_search search = {fde->record, NULL};
  registry_visit_overlaps(fde->start, fde->start + 1, consider_holder, &search);
  if (search.found == NULL)
    return NULL;
  const struct fde_run *run = search.found->code.owner;
  struct handle *handle = handles_find(pointer_at(run->table));
  while (handle != NULL && handle->entries != search.found)
    handle = handles_next(handle);
  return handle;
}

/* Takes `first` and what follows it from an earlier registration. Scanning all that follows, for
   each FDE in turn, would take quadratic time: so the new run may keep the old one's range. */
static uncoil_status split(struct table_job *job, struct scanned_fde first, struct handle *holder) {
  struct code_range *whole = holder->entries;
  const struct fde_run *run = whole->code.owner;
  const uint64_t data = address_of(whole->code.data);
  job->scan.limit = job->scan.probed.known_end = data + run->size;
  job->scan.probed.known_begin = run->table;
  job->scan.quick_end = 0;
  struct table_job before = *job;
  before.handle = holder;
  before.table = run->table;
  table_scan_begin(&before.scan, job->table, run->bases, job->scan.probed);

  uncoil_status status;
  if (job->scan.limit - first.record <= MOST_BYTES_SCANNED_AT_A_SPLIT) {
    status = add_runs(job, first);
  } else {
    job->scan.low = data - whole->code.readable_before;
    job->scan.high = data + whole->code.readable_after;
    const struct run_plan rest = {first.record, job->scan.limit,
                                  run->ascends ? first.start : whole->code.start, whole->code.end,
                                  .ascends = run->ascends};
    status = add_run(job, &rest) ? UNCOIL_OK : UNCOIL_NO_MEMORY;
  }
  if (status == UNCOIL_NO_MEMORY)
    return status;
  holder->entries = NULL;
  if (add_runs(&before, table_scan_parse(&before.scan, data)) == UNCOIL_NO_MEMORY) {
    holder->entries = whole;
    return status;
  }
  registry_remove(whole);
  return status;
}

uncoil_status table_add_section_or_fdes(struct handle *handle) {
  struct table_job job;
  begin_job(&job, handle, address_of(handle->pointer), (struct table_bases){0, 0});
  const struct scanned_fde first = table_scan_parse(&job.scan, job.table);
  job.begins_at_fde = first.record == job.table;
  struct handle *holder = job.begins_at_fde ? holder_of(&first) : NULL;
  return holder != NULL ? split(&job, first, holder) : add_runs(&job, first);
}

uncoil_status table_add_unread(struct handle *handle, const struct dwarf_section *segment,
                               uint64_t code_start, uint64_t code_end) {
  const uint64_t table = address_of(handle->pointer), room = address_of(segment->end) - table;
  struct table_job job;
  begin_job(&job, handle, address_of(segment->begin), (struct table_bases){0, 0});
  job.scan.low = address_of(segment->begin);
  const struct run_plan plan = {table, table + (room < MAX_RUN_BYTES ? room : MAX_RUN_BYTES),
                                code_start, code_end, .is_scattered = true};
  return add_run(&job, &plan) ? UNCOIL_OK : UNCOIL_NO_MEMORY;
}

void table_remove(struct code_range *entries) {
  probed.page[0] = probed.page[1] = 0;
  for (struct code_range *entry = entries, *next; entry != NULL; entry = next) {
    next = entry->next;
    registry_remove(entry);
  }
}
