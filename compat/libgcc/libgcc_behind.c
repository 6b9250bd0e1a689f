#include "unwind/libc/gnu_source.h"

#include "compat/libgcc/libgcc_behind.h"

#include <link.h>

#include "compat/libgcc/registration.h"
#include "unwind/core/base/text.h"
#include "unwind/core/modules/dynamic.h"
#include "unwind/core/modules/headerless.h"
#include "unwind/libc/start_up_list.h"

/* Only a libgcc_s has it. We keep its address to find the library by, which may be unloaded. */
#define LANDMARK "__emutls_get_address"

enum { UNKNOWN, NONE };
static _Atomic uint64_t apart, adopted;

static uint64_t definition_in(const struct module *module, const char *name) {
  const struct dynamic dynamic = dynamic_of(module);
  return text_equal(dynamic_soname(dynamic), "libgcc_s.so.1") && !module_is_marked_uncoil(module)
             ? dynamic_definition(dynamic, name)
             : 0;
}

static void *function_near(uint64_t landmark, const char *name) {
  struct module module;
  return landmark > NONE && module_find(landmark, &module)
             ? pointer_at(definition_in(&module, name))
             : NULL;
}

static int try_module(struct dl_phdr_info *info, size_t size, void *landmark) {
  (void)size;
  const struct module module = {
      .bias = info->dlpi_addr, .headers = info->dlpi_phdr, .header_count = info->dlpi_phnum};
  return (*(uint64_t *)landmark = definition_in(&module, LANDMARK)) != 0;
}

/* Takes the loader's lock only if no libgcc_s came with the program. */
static uint64_t find_landmark(void) {
  uint64_t landmark = start_up_definition(LANDMARK);
  if (landmark == 0)
    dl_iterate_phdr(try_module, &landmark);
  return landmark;
}

/* Has it remove an empty table of ours. On its own it ignores such a table. */
static bool is_bound_to_itself(uint64_t landmark) {
  libgcc_call *remove = (libgcc_call *)function_near(landmark, "__deregister_frame_info");
  uint32_t empty = 0;
  if (remove == NULL)
    return false;
  registration_add(&(struct registration){.pointer = &empty, .object = &empty});
  remove(&empty, NULL, NULL, NULL);
  return registration_remove(&empty) != NULL;
}

/* Once is enough: without uncoil, whoever registers a table would have loaded libgcc_s by now. */
libgcc_call *libgcc_apart_call(const char *name) {
  if (LOAD_RELAXED(apart) == UNKNOWN) {
    const uint64_t landmark = start_up_definition(LANDMARK) == 0 ? find_landmark() : 0;
    atomic_compare_exchange_strong(&apart, &(uint64_t){UNKNOWN},
                                   is_bound_to_itself(landmark) ? landmark : NONE);
  }
  return (libgcc_call *)function_near(LOAD_RELAXED(apart), name);
}

/* Start files register a module's own section, long before any JIT does. It finds those anyway. */
static NOINLINE void *tell(const char *name, const void *table, void *object, void *text,
                           void *data) {
  struct module module;
  const bool is_own_section =
      module_find(address_of(table), &module) &&
      (module_header(&module, PT_DYNAMIC) == NULL || headerless_table_is_searched(table, false));
  libgcc_call *call = is_own_section ? NULL : libgcc_apart_call(name);
  return call != NULL ? call(table, object, text, data) : NULL;
}

void libgcc_tell_of_adding(const char *name, const void *table, void *object, void *text,
                           void *data) {
  if (UNLIKELY(LOAD_RELAXED(apart) != NONE))
    tell(name, table, object, text, data);
}

void *libgcc_tell_of_removal(const char *name, const void *table) {
  return UNLIKELY(LOAD_RELAXED(apart) > NONE) ? tell(name, table, NULL, NULL, NULL) : NULL;
}

void *libgcc_remove_own(const void *table) {
  libgcc_call *remove =
      (libgcc_call *)function_near(find_landmark(), "__deregister_frame_info_bases");
  return remove != NULL ? remove(table, NULL, NULL, NULL) : NULL;
}

fde_finder *libgcc_adopted_finder(void) {
  const uint64_t landmark = LOAD_RELAXED(adopted);
  return landmark == 0 ? NULL : (fde_finder *)function_near(landmark, "_Unwind_Find_FDE");
}

const void *libgcc_find_own(const void *caller, void *address, struct dwarf_eh_bases *bases) {
  if (module_span_at(address_of(address)).base != 0)
    return NULL;
  fde_finder *finder = (fde_finder *)function_near(address_of(caller), "_Unwind_Find_FDE");
  finder = finder != NULL ? finder : libgcc_adopted_finder();
  return finder != NULL ? finder(address, bases) : NULL;
}

bool hook_adopt_other_tables(uint64_t address) {
  struct module module;
  if (module_find(address, &module))
    return false;
  /* Another thread may have adopted it since this one looked. */
  if (libgcc_adopted_finder() != NULL)
    return hook_consult_interposer(address, UNCOIL_NO_TABLE, &(struct lookup){0}) == UNCOIL_OK;
  const uint64_t landmark = find_landmark();
  fde_finder *finder = (fde_finder *)function_near(landmark, "_Unwind_Find_FDE");
  if (finder == NULL || finder(pointer_at(address), &(struct dwarf_eh_bases){0}) == NULL)
    return false;
  STORE_RELAXED(adopted, landmark);
  return true;
}
