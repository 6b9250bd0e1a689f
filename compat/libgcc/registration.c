#include "compat/libgcc/registration.h"

#include "compat/libgcc/table_entries.h"
#include "unwind/core/base/message.h"
#include "unwind/core/base/settings.h"
#include "unwind/core/base/status_text.h"
#include "unwind/core/modules/headerless.h"
#include "unwind/core/modules/module_tables.h"
#include "unwind/core/registry/fde_run.h"

static bool has_bases(const struct registration *registration) {
  return (registration->bases.text | registration->bases.data) != 0;
}

static uncoil_status add_list(struct handle *handle, struct table_bases bases) {
  uncoil_status status = UNCOIL_OK;
  for (uint64_t at = address_of(handle->pointer), table;; at += sizeof table) {
    if (at == address_of(handle->pointer) ||
        page_start(at - 1) != page_start(at + sizeof table - 1))
      if (!system_range_is_readable(at, sizeof table))
        return UNCOIL_BAD_TABLE;
    if ((table = load_word(at)) == 0)
      return status;
    const uncoil_status its_status = table_add_section(handle, table, bases);
    if (status != UNCOIL_NO_MEMORY && its_status != UNCOIL_OK)
      status = its_status;
  }
}

static struct table_bases bases_of(const struct code_range *entries) {
  return table_bases_at(entries->code.owner);
}

/* A pointer that is registered again stands for what is there now, so only the newest handle keeps
   entries. Otherwise a section that grew a thousand times would be indexed a thousand times. */
static void supersede(const struct handle *newest, struct table_bases bases) {
  for (struct handle *older = handles_next(newest); older != NULL; older = handles_next(older)) {
    struct code_range *entries = older->entries;
    if (entries != NULL && bases_of(entries).text == bases.text &&
        bases_of(entries).data == bases.data) {
      older->entries = NULL;
      atomic_signal_fence(memory_order_release);
      table_remove(entries);
      return;
    }
  }
}

static uncoil_status add_handle(const struct registration *registration,
                                const struct own_table *own) {
  struct handle *handle = handles_add(registration->pointer, registration->object);
  if (handle == NULL)
    return UNCOIL_NO_MEMORY;
  uncoil_status status = UNCOIL_OK;
  if (registration->is_list)
    status = add_list(handle, registration->bases);
  else if (has_bases(registration))
    status = table_add_section(handle, address_of(handle->pointer), registration->bases);
  else if (own->kind == OWN_TABLE_UNKNOWN)
    status = table_add_section_or_fdes(handle);
  else if (own->kind == OWN_TABLE_UNSEARCHED)
    status = table_add_unread(handle, &own->segment, own->code_start, own->code_end);
  if (status != UNCOIL_NO_MEMORY)
    supersede(handle, registration->bases);
  return status;
}

void registration_add(const struct registration *registration) {
  if (registration->pointer == NULL)
    return;
  struct own_table own;
  own.kind = OWN_TABLE_UNKNOWN;
  if (!registration->is_list && !has_bases(registration))
    headerless_classify_table(registration->pointer, registration->object != NULL, &own);
  if (own.kind == OWN_TABLE_SEARCHED && registration->object != NULL)
    module_reserve_table(registration->pointer);
  registry_lock();
  const uncoil_status status = add_handle(registration, &own);
  registry_unlock();
  /* The ABI has no way to say so. A bad record may be only what follows an unterminated FDE. */
  if (status == UNCOIL_NO_MEMORY || (status != UNCOIL_OK && setting_is_on(SETTING_LOG)))
    message("cannot register all of the table at 0x%lx: %s", address_of(registration->pointer),
            status_text(status));
}

void *registration_remove(const void *pointer) {
  registry_lock();
  struct handle *handle = handles_find(pointer);
  void *object = NULL;
  struct code_range *entries = NULL;
  if (handle != NULL) {
    struct handle *heir = handles_next(handle);
    object = handle->object;
    entries = handle->entries;
    handles_remove(handle);
    if (heir != NULL && heir->entries == NULL) {
      heir->entries = entries;
      entries = NULL;
    }
  }
  table_remove(entries);
  registry_unlock();
  return object;
}
