/* The calls by which JITs register code with LLVM's libunwind, wherever they find them. */
#include "unwind/libc/gnu_source.h"

#include "compat/libgcc/llvm_registration.h"

#include <link.h>

#include "compat/libgcc/libgcc_behind.h"
#include "compat/libgcc/registration.h"
#include "unwind/core/modules/dynamic.h"

typedef void table_call(const void *table);

table_call __unw_add_dynamic_fde, __unw_add_dynamic_eh_frame_section;
table_call __unw_remove_dynamic_fde, __unw_remove_dynamic_eh_frame_section;
__attribute__((visibility("default"))) table_call __register_frame, __deregister_frame;

/* The loader's count of loads when LLVM's library was last found to be absent, or 0. */
static _Atomic uint64_t loads_without_llvm;

struct llvm_search {
  const char *name;
  uint64_t loads;
  table_call *found;
};

static int try_module(struct dl_phdr_info *info, size_t size, void *data) {
  struct llvm_search *search = data;
  search->loads = size > offsetof(struct dl_phdr_info, dlpi_adds) ? info->dlpi_adds : 0;
  if (search->loads != 0 && search->loads == LOAD_RELAXED(loads_without_llvm))
    return true;
  const struct module module = {
      .bias = info->dlpi_addr, .headers = info->dlpi_phdr, .header_count = info->dlpi_phnum};
  const uint64_t function = dynamic_definition(dynamic_of(&module), search->name);
  if (function != 0 && !module_is_marked_uncoil(&module))
    search->found = (table_call *)pointer_at(function);
  return search->found != NULL;
}

/* Not dlsym, which would miss a library that was opened for one plugin. */
static bool pass_on(const char *name, const void *table) {
  struct llvm_search search = {.name = name};
  dl_iterate_phdr(try_module, &search);
  STORE_RELAXED(loads_without_llvm, search.found == NULL ? search.loads : 0);
  if (search.found != NULL)
    search.found(table);
  return search.found != NULL;
}

static _Atomic enum { UNKNOWN, PRESENT, ABSENT } llvm_at_first;

void llvm_add_fde(const void *fde) {
  if (LOAD_RELAXED(llvm_at_first) != ABSENT)
    STORE_RELAXED(llvm_at_first, pass_on("__unw_add_dynamic_fde", fde) ? PRESENT : ABSENT);
}

void llvm_remove_fde(const void *fde) {
  if (LOAD_RELAXED(llvm_at_first) == PRESENT)
    pass_on("__unw_remove_dynamic_fde", fde);
}

/* Without LLVM's library, the JIT would have made libgcc's call but for us. That matters where we
   came in with a plugin, and the host throws with libgcc_s. */
static void tell_others(const char *name, table_call *volatile libgccs_call, const void *table) {
  if (pass_on(name, table))
    return;
  if (module_span_at((uintptr_t)libgccs_call).base !=
      module_span_at(address_of(&loads_without_llvm)).base)
    libgccs_call(table);
  else if (libgccs_call == __register_frame)
    libgcc_tell_of_adding("__register_frame", table, NULL, NULL, NULL);
  else
    libgcc_tell_of_removal("__deregister_frame", table);
}

PUBLIC void __unw_add_dynamic_fde(const void *fde) {
  registration_add(&(struct registration){.pointer = fde, .form = FORM_ONE_FDE});
  tell_others(__func__, __register_frame, fde);
}

PUBLIC void __unw_remove_dynamic_fde(const void *fde) {
  tell_others(__func__, __deregister_frame, fde);
  registration_remove(fde);
}

PUBLIC void __unw_add_dynamic_eh_frame_section(const void *section) {
  registration_add(&(struct registration){.pointer = section, .form = FORM_TABLE});
  tell_others(__func__, __register_frame, section);
}

PUBLIC void __unw_remove_dynamic_eh_frame_section(const void *section) {
  tell_others(__func__, __deregister_frame, section);
  registration_remove(section);
}
