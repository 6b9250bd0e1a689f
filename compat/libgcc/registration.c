#include "compat/libgcc/registration.h"

#include "compat/libgcc/table_handles.h"
#include "compat/libgcc/table_scan.h"
#include "unwind/core/base/message.h"
#include "unwind/core/base/settings.h"
#include "unwind/core/modules/module_tables.h"

/* Whether it is a module's own section, in which a lookup finds the FDEs anyway. Start files
   register those. */
static bool is_known_already(const struct registration *registration) {
  if (!registration_is_plain(registration))
    return false;
  const bool is_searched =
      headerless_table_is_searched(registration->pointer, registration->object != NULL);
  if (is_searched && registration->object != NULL)
    module_reserve_table(registration->pointer);
  return is_searched;
}

/* A pointer that is registered again stands for what is there now, so only the newest handle keeps
   ranges. Otherwise a section that grew a thousand times would be indexed a thousand times. */
static void supersede(struct handle *older, struct table_bases bases) {
  struct code_range *ranges = older->ranges;
  const struct fde_group *group = ranges != NULL ? ranges->code.owner : NULL;
  const struct table_bases its = group != NULL ? group->bases : (struct table_bases){0, 0};
  if (its.text != bases.text || its.data != bases.data)
    return;
  older->ranges = NULL;
  atomic_signal_fence(memory_order_release);
  table_remove_ranges(ranges);
}

bool registration_add(const struct registration *registration) {
  if (registration->pointer == NULL)
    return false;
  const bool is_known = is_known_already(registration);
  bool begins_at_fde = false;
  registry_lock();
  struct handle *handle = handles_add(registration);
  uncoil_status status = handle != NULL ? UNCOIL_OK : UNCOIL_NO_MEMORY;
  if (handle != NULL && !is_known)
    status = table_add_ranges(registration, handle, &begins_at_fde);
  if (status != UNCOIL_NO_MEMORY && handle->older != NULL && registration->form != FORM_ONE_FDE)
    supersede(handle->older, registration->bases);
  registry_unlock();
  /* The ABI has no way to say so. A bad record may be only what follows an unterminated FDE. */
  if (status == UNCOIL_NO_MEMORY || (status != UNCOIL_OK && setting_is_on(SETTING_LOG)))
    message("cannot register all of the table at 0x%lx: %s", address_of(registration->pointer),
            status_text(status));
  return begins_at_fde;
}

/* 0 until a removal may have left FDEs unread. Then 1, or an address that none of them covers. */
static _Atomic uint64_t not_among_unread;

bool registration_remove(struct registration *registration) {
  registry_lock();
  if (tables_have_met)
    STORE_RELAXED(not_among_unread, 1);
  const struct handle handle = handles_take(registration);
  const bool has_heir = handle.older != NULL && handle.older->ranges == NULL;
  if (has_heir)
    handle.older->ranges = handle.ranges;
  table_remove_ranges(has_heir ? NULL : handle.ranges);
  registry_unlock();
  return handle.pointer != NULL;
}

bool registration_find_unread(uint64_t address) {
  if (not_among_unread == 0 || not_among_unread == address)
    return false;
  registry_lock();
  table_scan_forget_pages();
  for (struct handle *handle = NULL; registry_newest(ALL_CODE, address, address + 1) == NULL &&
                                     (handle = handles_after(handle)) != NULL;)
    if (handle_is_plain(handle))
      table_add_unread(handle, address);
  const bool is_found = registry_newest(ALL_CODE, address, address + 1) != NULL;
  not_among_unread = is_found ? 1 : address;
  registry_unlock();
  return is_found;
}

static void visit_range(const struct code *code, uint64_t table, fde_visitor *visit) {
  const struct fde_group *group = code->owner;
  if (group == NULL || group->extents[0].end == 0)
    visit(code->start, code->end, address_of(code->data), table);
  for (size_t i = 0; group != NULL && i < MAX_GROUP_FDES && group->extents[i].end != 0; i++)
    visit(code->start + group->extents[i].start, code->start + group->extents[i].end,
          address_of(code->data) + group->extents[i].record, table);
}

void registration_visit_fdes(fde_visitor *visit) {
  registry_lock();
  for (const struct handle *newest = NULL; (newest = handles_after(newest)) != NULL;)
    for (const struct handle *handle = newest; handle != NULL; handle = handle->older)
      for (const struct code_range *range = handle->ranges; range != NULL; range = range->next)
        if (code_kind_of(LOAD_RELAXED(range->rank)) == CODE_TABLE)
          visit_range(&range->code, address_of(handle->pointer), visit);
  registry_unlock();
}
