/* What the user has said about _Unwind_GetCFA: by uncoil_set_cfa_convention, and by UNCOIL_CFA. */
#include "compat/cfa/cfa_choice.h"

#include "compat/cfa/cfa_list.h"
#include "unwind/core/base/settings.h"
#include "unwind/core/modules/module.h"
#include "unwind/libc/libc.h"

enum {
  ENVIRONMENT_UNREAD = 1, /* Cleared by whoever takes on reading it. */
  ENVIRONMENT_LIST = 2,   /* Set, with release order, once `list` is whole. */
  REGISTERED_FUNCTIONS = 4,
};

_Alignas(CACHE_LINE_BYTES) _Atomic uint32_t cfa_override_sources = ENVIRONMENT_UNREAD;

static struct cfa_list list;

/* A function's address above its two-bit convention. Words are used in order, and are never 0 again:
   one whose convention is UNCOIL_CFA_DEFAULT is free. */
static _Atomic uint64_t registered[256];

__attribute__((constructor)) static void read_environment(void) {
  if (environment() == NULL ||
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
  uint64_t word;
  for (size_t i = 0; i < COUNT_OF(registered) && (word = atomic_load(&registered[i])) != 0; i++)
    if (word >> 2 == function && (word & 3) != UNCOIL_CFA_DEFAULT)
      return (uncoil_cfa_convention)(word & 3);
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
  for (size_t i = 0; i < COUNT_OF(registered); i++) {
    uint64_t old = atomic_load(&registered[i]);
    if ((old & 3) == UNCOIL_CFA_DEFAULT &&
        atomic_compare_exchange_strong(&registered[i], &old, word))
      return true;
  }
  return false;
}

PUBLIC uncoil_status uncoil_set_cfa_convention(uncoil_callback function,
                                               uncoil_cfa_convention convention) {
  if (function == NULL || (uint32_t)convention > UNCOIL_CFA_GCC)
    return UNCOIL_INVALID_ARGUMENT;
  const uint64_t address = (uintptr_t)function;
  const uint64_t word = address << 2 | convention;
  if (replace(address, word) || convention == UNCOIL_CFA_DEFAULT)
    return UNCOIL_OK;
  atomic_fetch_or(&cfa_override_sources, REGISTERED_FUNCTIONS);
  return add(word) ? UNCOIL_OK : UNCOIL_NO_MEMORY;
}
