#include "compat/libgcc/registration.h"

#include "compat/libgcc/foreign_record.h"
#include "compat/libgcc/handles.h"
#include "unwind/core/base/message.h"
#include "unwind/core/base/settings.h"
#include "unwind/core/base/status_text.h"
#include "unwind/core/base/system.h"
#include "unwind/core/modules/headerless.h"

enum {
  /* In an entry's `next`, beside the address of the entry after it: a registration begins here. */
  BEGINS_RUN = 1,
  /* Likewise: its run began at a CIE, so one of its FDEs coming and going must leave it whole. */
  IN_SECTION = 2,
  RUN_FLAGS = BEGINS_RUN | IN_SECTION,
};

/* All under the registry's lock. */
static _Alignas(CACHE_LINE_BYTES) struct {
  struct probed_pages probed; /* Forgotten when anything is deregistered. */
  const void *startup_table;
  void *startup_object;
} state;

/* Reads the next FDE that describes code, and moves past it. UNCOIL_NO_TABLE at the terminator. */
static uncoil_status next_code(uint64_t *at, const struct table_bases *bases, struct code *code) {
  code->owner = bases;
  for (;;) {
    const enum record_kind kind = foreign_record_read(&state.probed, at, code);
    if (kind == RECORD_CIE)
      continue;
    if (kind == RECORD_TERMINATOR)
      return UNCOIL_NO_TABLE;
    struct fde fde;
    if (kind != RECORD_FDE || code_parse_fde(code, table_bases_at(bases), &fde) != UNCOIL_OK ||
        fde.end >> 62 != 0)
      return UNCOIL_BAD_TABLE;
    code->start = fde.start;
    code->end = fde.end;
    if (!fde_is_empty(&fde))
      return UNCOIL_OK;
  }
}

struct twin_search {
  const struct code *code;
  uint64_t style;
  struct code_entry *newest;
};

static void consider_twin(struct code_entry *entry, void *data) {
  struct twin_search *search = data;
  const struct code *code = search->code;
  if (entry->code.data == code->data && entry->code.start == code->start &&
      entry->code.end == code->end && entry->code.owner == NULL &&
      (entry->next & IN_SECTION) == search->style &&
      (search->newest == NULL || entry->age > search->newest->age))
    search->newest = entry;
}

/* The entry that indexes this very FDE, if two registrations may share it. */
static struct code_entry *already_indexed(const struct code *code, uint64_t style) {
  struct twin_search search = {code, style, NULL};
  if (code->owner == NULL)
    registry_visit_overlaps(code->start, code->start + 1, consider_twin, &search);
  return search.newest;
}

struct run {
  struct handle *handle;
  struct code_entry *last;
  const struct table_bases *bases;
  bool may_share;
};

static uncoil_status index_table(struct run *run, uint64_t at) {
  struct code code;
  uncoil_status status;
  uint64_t style = 0;
  while ((status = next_code(&at, run->bases, &code)) == UNCOIL_OK) {
    if (run->last == NULL && code.data != run->handle->pointer)
      style = IN_SECTION;
    struct code_entry *entry = run->may_share ? already_indexed(&code, style) : NULL;
    const bool begins_run = entry != NULL && (entry->next & BEGINS_RUN) != 0;
    if (begins_run && run->last != NULL)
      return UNCOIL_OK; /* The rest is that registration's. */
    /* The same table a second time is indexed again: it may have been rewritten. */
    const bool splits = entry != NULL && !begins_run && run->last == NULL;
    if (!splits && (entry = registry_add(CODE_TABLE, &code)) == NULL)
      return UNCOIL_NO_MEMORY;
    if (run->last == NULL) {
      run->handle->first = entry;
      entry->next |= BEGINS_RUN;
    } else {
      run->last->next |= address_of(entry);
    }
    entry->next |= style;
    run->last = entry;
    if (splits)
      return UNCOIL_OK;
  }
  return status == UNCOIL_NO_TABLE ? UNCOIL_OK : status;
}

static uncoil_status index_registration(const struct registration *registration) {
  struct run run = {.handle = handles_add(registration->pointer),
                    .may_share = !registration->is_list};
  if (run.handle == NULL)
    return UNCOIL_NO_MEMORY;
  run.handle->object = registration->object;
  if (registration->object != NULL && (registration->bases.text | registration->bases.data) != 0) {
    *(struct table_bases *)registration->object = registration->bases;
    run.bases = registration->object;
  }
  if (!registration->is_list)
    return index_table(&run, address_of(registration->pointer));

  uncoil_status status = UNCOIL_OK;
  uint64_t table;
  for (uint64_t at = address_of(registration->pointer); status == UNCOIL_OK; at += sizeof table) {
    if (!memory_read_word(&probed_memory, at, &table))
      return UNCOIL_BAD_TABLE;
    if (table == 0)
      break;
    status = index_table(&run, table);
  }
  return status;
}

void registration_add(const struct registration *registration) {
  if (registration->pointer == NULL)
    return;
  uncoil_status status = UNCOIL_OK;
  registry_lock();
  if (registration->object != NULL && !registration->is_list &&
      headerless_take_startup_table(registration->pointer)) {
    state.startup_table = registration->pointer;
    state.startup_object = registration->object;
  } else {
    status = index_registration(registration);
  }
  registry_unlock();
  /* The ABI has no way to say so. A bad record may be only what follows an unterminated FDE. */
  if (status == UNCOIL_NO_MEMORY || (status != UNCOIL_OK && setting_is_on(SETTING_LOG)))
    message("cannot register all of the table at 0x%lx: %s", address_of(registration->pointer),
            status_text(status));
}

/* A link may be stale once a run has been split, but a run's ages are consecutive. */
static struct code_entry *next_in_run(const struct code_entry *entry) {
  struct code_entry *next = pointer_at(entry->next & ~(uint64_t)RUN_FLAGS);
  const bool follows = next != NULL && atomic_load(&next->stamp) != 0 &&
                       next->age == entry->age + 1 && (next->next & BEGINS_RUN) == 0;
  return follows ? next : NULL;
}

void *registration_remove(const void *pointer) {
  struct handle handle = {0};
  registry_lock();
  state.probed = (struct probed_pages){0};
  if (!handles_take(pointer, &handle) && pointer == state.startup_table)
    handle.object = state.startup_object;
  for (struct code_entry *entry = handle.first, *next; entry != NULL; entry = next) {
    next = next_in_run(entry);
    registry_remove(entry);
  }
  registry_unlock();
  return handle.object;
}
