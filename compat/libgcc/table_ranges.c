/* To libgcc a table runs from the pointer to a zero length. But some JITs register each FDE of a
   section in turn, as LLVM's libunwind wants, and reading all that follows each would take quadratic
   time. So an FDE belongs to the nearest registration at or before it that also began at an FDE.

   Such a registration's list is cut into pieces. Each piece is a CODE_RECORDS range over a few hundred
   bytes of the table, followed by the ranges of their code. A later registration that points into a
   piece reads that piece again, and takes over the rest of the list unread. What a removal
   leaves to an earlier registration is read only if a throw finds no table. */
#include "compat/libgcc/table_handles.h"

#include "compat/libgcc/table_scan.h"

enum { PIECE_BYTES = 896 }; /* About one group of usual FDEs. */

bool tables_have_met;

struct table_job {
  struct table_scan scan;
  struct scanned_record next; /* The first record that is in no range yet. */
  uint64_t end;               /* Of the records before that. */
  struct code_range **tail;   /* Of the list. */
  uint64_t last_handle;       /* No FDE beyond this is another registration's. */
  bool is_one_fde;
};

ALWAYS_INLINE void begin_job(struct table_job *job, uint64_t table, struct table_bases bases,
                             struct code_range **tail) {
  job->scan = (struct table_scan){.bases = bases};
  job->next = table_scan_parse(&job->scan, table);
  job->tail = tail;
  job->last_handle = 0;
  job->is_one_fde = false;
}

/* A forked child may find the list as any one store leaves it. */
static void set_link(struct code_range **link, struct code_range *range) {
  __atomic_store_n(link, range, __ATOMIC_RELEASE);
}

static uint32_t at_most(uint64_t value, uint32_t limit) {
  return value < limit ? (uint32_t)value : limit;
}

/* Whether an FDE can share a range with those before it. A gap of less than a page seldom holds other
   code. */
ALWAYS_INLINE bool adjoins(struct scanned_record fde, uint64_t code_start, uint64_t code_end) {
  return fde.start >= code_end && fde.start - code_end < PAGE_BYTES &&
         fde.end - code_start <= UINT16_MAX;
}

ALWAYS_INLINE bool is_anothers(const struct table_job *job, uint64_t record) {
  return UNLIKELY(record <= job->last_handle) && handles_find(pointer_at(record)) != NULL;
}

static NOINLINE struct scanned_record parse_next(struct table_job *job, uint64_t at) {
  const struct scanned_record none = {0};
  const struct scanned_record next = job->is_one_fde ? none : table_scan_parse(&job->scan, at);
  if (next.address == 0 || next.is_cie || !is_anothers(job, at))
    return next;
  tables_have_met = true;
  return none;
}

/* Adds the next FDE, with those that can share its range and lie before `limit`. */
static bool add_group(struct table_job *job, uint64_t limit) {
  const struct scanned_record first = job->next;
  struct scanned_record next = first;
  struct fde_group group;
  size_t count = 0;
  uint64_t code_end, records_end;
  do {
    group.extents[count++] = (struct fde_extent){(uint16_t)(next.start - first.start),
                                                 (uint16_t)(next.end - first.start),
                                                 (uint32_t)(next.address - first.address)};
    code_end = next.end;
    records_end = next.next;
    if (UNLIKELY(job->is_one_fde || !table_scan_quickly(&job->scan, records_end, &next) ||
                 is_anothers(job, records_end))) {
      job->next = parse_next(job, records_end);
      next = (struct scanned_record){job->next.address, job->next.next, job->next.start,
                                     job->next.end, job->next.is_cie};
    }
  } while (count < MAX_GROUP_FDES && first.end != 0 && adjoins(next, first.start, code_end) &&
           records_end < limit);
  job->next = next;
  job->end = records_end;
  if (first.end == 0)
    return true;

  const bool is_group = count > 1 || has_bases(job->scan.bases);
  if (count < MAX_GROUP_FDES)
    group.extents[count > 1 ? count : 0] = (struct fde_extent){0};
  group.bases = job->scan.bases;
  const uint64_t high = job->scan.high > records_end ? job->scan.high : records_end;
  const struct code code = {first.start,
                            code_end,
                            pointer_at(first.address),
                            is_group ? &group : NULL,
                            at_most(first.address - job->scan.low, INT32_MAX),
                            at_most(high - first.address, UINT32_MAX)};
  struct code_range *range = registry_add(CODE_TABLE, &code);
  if (range == NULL)
    return false;
  set_link(job->tail, range);
  job->tail = &range->next;
  return true;
}

static bool is_before(const struct table_job *job, uint64_t limit) {
  return job->next.address != 0 && job->next.address < limit;
}

static bool add_groups(struct table_job *job, uint64_t limit) {
  while (is_before(job, limit))
    if (!add_group(job, limit))
      return false;
  return true;
}

static bool add_pieces(struct table_job *job, uint64_t table, uint64_t limit) {
  while (is_before(job, limit)) {
    const struct scanned_record first = job->next;
    struct code_range **const link = job->tail;
    if (!add_groups(job, limit - first.address > PIECE_BYTES ? first.address + PIECE_BYTES : limit))
      return false;
    if (first.address == table && job->end == first.next)
      continue; /* Nothing can point into a registration's first FDE. */
    struct code_range *piece =
        registry_add(CODE_RECORDS, &(struct code){.start = first.address, .end = job->end});
    if (piece == NULL)
      return false;
    piece->next = *link;
    set_link(link, piece);
    job->tail = job->tail == link ? &piece->next : job->tail;
  }
  return true;
}

static void remove_until(struct code_range *ranges, const struct code_range *end) {
  for (struct code_range *next; ranges != end; ranges = next) {
    next = ranges->next;
    registry_remove(ranges);
  }
}

/* The new ranges go in before the old ones come out, since other threads may be unwinding. */
static bool split_piece(struct table_job *job, struct code_range *piece) {
  const uint64_t table = job->next.address, end = piece->code.end;
  struct code_range *const old = piece->next, *rest = old, *kept = NULL;
  while (rest != NULL && code_kind_of(LOAD_RELAXED(rest->rank)) != CODE_RECORDS)
    rest = rest->next;
  struct table_job before;
  begin_job(&before, piece->code.start, job->scan.bases, &kept);
  const bool keeps_one_record = before.next.next == table;
  bool has_memory = add_groups(&before, table) && add_pieces(job, table, end);
  /* The table may have grown, or been laid out anew. */
  const bool takes_rest = rest != NULL && job->next.address == end;
  has_memory = has_memory && (takes_rest || add_pieces(job, table, UINT64_MAX));
  if (!has_memory) {
    remove_until(kept, NULL);
    return false;
  }
  struct handle *holder = keeps_one_record ? handles_find(pointer_at(piece->code.start)) : NULL;
  const bool drops_piece = holder != NULL && holder->ranges == piece;
  __atomic_store_n(&piece->code.end, table, __ATOMIC_RELAXED);
  set_link(drops_piece ? &holder->ranges : &piece->next, kept);
  if (takes_rest)
    set_link(job->tail, rest);
  remove_until(drops_piece ? piece : old, takes_rest ? rest : NULL);
  return true;
}

/* What follows an FDE may be left over from an earlier use of the buffer, and must not hide it. */
static bool uncover_first(struct code_range **link) {
  while (*link != NULL && code_kind_of(LOAD_RELAXED((*link)->rank)) == CODE_RECORDS)
    link = &(*link)->next;
  struct code_range *const old = *link;
  const uint32_t kinds = CODE_KIND_BIT(CODE_TABLE) | CODE_KIND_BIT(CODE_BUILT);
  if (old == NULL || registry_newest(kinds, old->code.start, old->code.end) == old)
    return true;
  struct code_range *newest = registry_add(CODE_TABLE, &old->code);
  if (newest == NULL)
    return false;
  newest->next = old->next;
  set_link(link, newest);
  registry_remove(old);
  return true;
}

static bool add_table(struct table_job *job, struct handle *handle) {
  const uint64_t table = job->next.address;
  if (table == 0 || job->next.is_cie || has_bases(job->scan.bases))
    return add_groups(job, UINT64_MAX);
  job->last_handle = handles_highest();
  /* A pointer that is registered again stands for what is there now. */
  struct code_range *piece = handle->older == NULL ? registry_records_at(table) : NULL;
  tables_have_met |= piece != NULL;
  return (piece != NULL ? split_piece(job, piece) : add_pieces(job, table, UINT64_MAX)) &&
         uncover_first(&handle->ranges);
}

static uncoil_status add_list(const struct registration *registration, struct handle *handle) {
  uncoil_status status = UNCOIL_OK;
  struct table_job job = {.tail = &handle->ranges};
  for (uint64_t at = address_of(registration->pointer);; at += sizeof at) {
    if (!table_scan_can_read(at, sizeof at))
      return UNCOIL_BAD_TABLE;
    if (load_word(at) == 0)
      return status;
    begin_job(&job, load_word(at), registration->bases, job.tail);
    if (!add_groups(&job, UINT64_MAX))
      return UNCOIL_NO_MEMORY;
    status = job.scan.status != UNCOIL_OK ? job.scan.status : status;
  }
}

static NOINLINE uncoil_status add_any(const struct registration *registration,
                                      struct handle *handle, bool *begins_at_fde) {
  if (registration->form == FORM_LIST)
    return add_list(registration, handle);
  struct table_job job;
  begin_job(&job, address_of(registration->pointer), registration->bases, &handle->ranges);
  *begins_at_fde = job.next.end != 0;
  job.is_one_fde = registration->form == FORM_ONE_FDE;
  const bool has_memory = job.is_one_fde ? add_groups(&job, UINT64_MAX) : add_table(&job, handle);
  return has_memory ? job.scan.status : UNCOIL_NO_MEMORY;
}

uncoil_status table_add_ranges(const struct registration *registration, struct handle *handle,
                               bool *begins_at_fde) {
  const uint64_t table = address_of(registration->pointer);
  struct code code;
  if (registration->form == FORM_LIST || has_bases(registration->bases) ||
      !table_scan_single(table, registration->form == FORM_TABLE, &code) ||
      (code.data == registration->pointer && registry_records_at(table) != NULL))
    return add_any(registration, handle, begins_at_fde);
  *begins_at_fde = code.data == registration->pointer;
  set_link(&handle->ranges, registry_add(CODE_TABLE, &code));
  return handle->ranges != NULL ? UNCOIL_OK : UNCOIL_NO_MEMORY;
}

/* From the handle's first FDE, up to another registration's. */
static void begin_again(struct table_job *job, const struct handle *handle) {
  begin_job(job, address_of(handle->pointer), (struct table_bases){0}, NULL);
  job->last_handle = handles_highest();
}

void table_add_unread(struct handle *handle, uint64_t address) {
  struct table_job job;
  begin_again(&job, handle);
  if (job.next.end == 0)
    return;
  while (job.next.address != 0 && address - job.next.start >= job.next.end - job.next.start)
    job.next = parse_next(&job, job.next.next);
  if (job.next.address == 0)
    return;
  /* A new range has the highest rank, so it must not hide a later table for the same code. */
  for (begin_again(&job, handle); job.next.address != 0;) {
    const struct scanned_record fde = job.next;
    struct code_range *added = NULL;
    job.tail = &added;
    if (registry_newest(ALL_CODE, fde.start, fde.end) == NULL && add_group(&job, 0) &&
        added != NULL) {
      added->next = handle->ranges;
      set_link(&handle->ranges, added);
    }
    job.next = parse_next(&job, fde.next);
  }
}

void table_remove_ranges(struct code_range *ranges) {
  table_scan_forget_pages();
  remove_until(ranges, NULL);
}
