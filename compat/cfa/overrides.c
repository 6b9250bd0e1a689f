#include "compat/cfa/overrides.h"

#include "compat/cfa/cfa_list.h"
#include "unwind/core/base/settings.h"
#include "unwind/core/modules/module.h"

enum {
  ENVIRONMENT_UNREAD = 1, /* Cleared by whoever takes on reading it. */
  ENVIRONMENT_LIST = 2,   /* Set, with release order, once `list` is whole. */
  REGISTERED_FUNCTIONS = 4,
};

_Alignas(CACHE_LINE_BYTES) _Atomic uint32_t cfa_override_sources = ENVIRONMENT_UNREAD;

static struct cfa_list list;

/* Each word is 0, or a function's address above its two-bit convention. */
static _Atomic uint64_t registered[256];
static _Atomic uint32_t registered_extent; /* No word from here on has ever been used. */

__attribute__((constructor)) static void read_environment(void) {
  if (!environment_is_ready() ||
      (atomic_fetch_and(&cfa_override_sources, ~(uint32_t)ENVIRONMENT_UNREAD) &
       ENVIRONMENT_UNREAD) == 0)
    return;
  const char *value = environment_has_settings() ? environment_value("UNCOIL_CFA") : NULL;
  if (value == NULL)
    return;
  const char *problem = cfa_list_parse(value, &list);
  if (problem == NULL)
    atomic_fetch_or(&cfa_override_sources, ENVIRONMENT_LIST);
  else
    environment_refuse("UNCOIL_CFA", problem);
}

static uncoil_cfa_convention registered_convention(uint64_t function) {
  const uint32_t extent = atomic_load(&registered_extent);
  for (uint32_t i = 0; i < extent; i++) {
    const uint64_t word = atomic_load(&registered[i]);
    if (word != 0 && word >> 2 == function)
      return (uncoil_cfa_convention)(word & 3);
  }
  return UNCOIL_CFA_DEFAULT;
}

static uncoil_cfa_convention listed_convention(uint64_t address) {
  struct module module;
  if (list.file_count == 0 || !module_find(address, &module))
    return UNCOIL_CFA_DEFAULT;
  return cfa_list_find(&list, module_path(&module));
}

struct cfa_facts cfa_overrides(uint64_t callback, uint64_t caller) {
  struct cfa_facts facts = {.registered = registered_convention(callback)};
  if ((atomic_load(&cfa_override_sources) & ENVIRONMENT_UNREAD) != 0)
    read_environment();
  if ((atomic_load(&cfa_override_sources) & ENVIRONMENT_LIST) == 0)
    return facts;
  facts.for_process = list.process;
  facts.for_file = listed_convention(caller);
  if (facts.for_file == UNCOIL_CFA_DEFAULT)
    facts.for_file = listed_convention(callback);
  return facts;
}

/* Changes every word for the function: two threads that race to add it leave two. */
static bool replace(uint64_t function, uint64_t replacement) {
  bool found = false;
  for (size_t i = 0; i < COUNT_OF(registered); i++) {
    uint64_t word = atomic_load(&registered[i]);
    while (word >> 2 == function &&
           !atomic_compare_exchange_weak(&registered[i], &word, replacement))
      continue;
    found |= word >> 2 == function;
  }
  return found;
}

static bool add(uint64_t word) {
  for (uint32_t i = 0; i < COUNT_OF(registered); i++) {
    uint64_t empty = 0;
    if (!atomic_compare_exchange_strong(&registered[i], &empty, word))
      continue;
    uint32_t extent = atomic_load(&registered_extent);
    while (extent <= i && !atomic_compare_exchange_weak(&registered_extent, &extent, i + 1))
      continue;
    atomic_fetch_or(&cfa_override_sources, REGISTERED_FUNCTIONS);
    return true;
  }
  return false;
}

PUBLIC uncoil_status uncoil_set_cfa_convention(uncoil_callback function,
                                               uncoil_cfa_convention convention) {
  if (function == NULL || (uint32_t)convention > UNCOIL_CFA_GCC)
    return UNCOIL_INVALID_ARGUMENT;
  const uint64_t address = (uintptr_t)function;
  const uint64_t word = convention == UNCOIL_CFA_DEFAULT ? 0 : address << 2 | convention;
  return replace(address, word) || word == 0 || add(word) ? UNCOIL_OK : UNCOIL_NO_MEMORY;
}
