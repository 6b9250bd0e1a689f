/* The calls by which JITs register code with LLVM's libunwind, wherever they find them. */
#include "compat/libgcc/others.h"

typedef void table_call(const void *table);
table_call __unw_add_dynamic_fde, __unw_add_dynamic_eh_frame_section;
table_call __unw_remove_dynamic_fde, __unw_remove_dynamic_eh_frame_section;
__attribute__((visibility("default"))) table_call __register_frame, __deregister_frame;

/* The loader's count of loads when LLVM's library was last found to be absent, or 0. */
static _Atomic uint64_t loads_without_llvm;

static bool pass_on(const char *name, const void *table) {
  uint64_t loads = LOAD_RELAXED(loads_without_llvm);
  table_call *call = (table_call *)pointer_at(other_definition(NULL, name, &loads));
  STORE_RELAXED(loads_without_llvm, call == NULL ? loads : 0);
  if (call != NULL)
    call(table);
  return call != NULL;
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
   came in with a plugin, and the host throws with libgcc_s. Returns whether either was called. */
static bool tell_others(const char *name, table_call *volatile libgccs_call, const void *table) {
  if (pass_on(name, table))
    return true;
  if (module_base_at((uintptr_t)libgccs_call) == module_base_at(address_of(&llvm_at_first)))
    return false;
  libgccs_call(table);
  return true;
}

static void add(const char *name, const void *table, enum table_form form) {
  struct registration registration = {.pointer = table, .form = form};
  if (tell_others(name, __register_frame, table))
    registration_add(&registration);
  else
    add_everywhere("__register_frame", &registration);
}

PUBLIC void __unw_add_dynamic_fde(const void *fde) {
  add(__func__, fde, FORM_ONE_FDE);
}

PUBLIC void __unw_add_dynamic_eh_frame_section(const void *section) {
  add(__func__, section, FORM_TABLE);
}

PUBLIC void __unw_remove_dynamic_fde(const void *fde) {
  remove_everywhere("__deregister_frame", fde, false);
  tell_others(__func__, __deregister_frame, fde);
}

PUBLIC void __unw_remove_dynamic_eh_frame_section(const void *section) {
  remove_everywhere("__deregister_frame", section, false);
  tell_others(__func__, __deregister_frame, section);
}
