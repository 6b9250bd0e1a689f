/* libgcc's calls for registering tables and for finding an FDE. No header declares most of them:
   their callers do. */
#include "compat/libgcc/libgcc_behind.h"
#include "compat/libgcc/llvm_registration.h"
#include "compat/libgcc/registration.h"
#include "unwind/include/unwind.h"

void __register_frame(void *table);
void __register_frame_info(const void *table, void *object);
void __register_frame_info_bases(const void *table, void *object, void *text, void *data);
void __register_frame_table(void *tables);
void __register_frame_info_table(void *tables, void *object);
void __register_frame_info_table_bases(void *tables, void *object, void *text, void *data);
void __deregister_frame(void *table);
void *__deregister_frame_info(const void *table);
void *__deregister_frame_info_bases(const void *table);

static const void *find_fde(uint64_t address, struct dwarf_eh_bases *bases) {
  struct lookup lookup;
  if (lookup_code(address, &lookup) != UNCOIL_OK || lookup.provider != NULL)
    return NULL;
  *bases = (struct dwarf_eh_bases){pointer_at(lookup.fde.section.text_base),
                                   pointer_at(lookup.fde.section.data_base),
                                   pointer_at(lookup.fde.start)};
  return lookup.fde.record;
}

PUBLIC const void *_Unwind_Find_FDE(void *address, struct dwarf_eh_bases *bases) {
  const void *record = find_fde(address_of(address), bases);
  return LIKELY(record != NULL) ? record
                                : libgcc_find_own(__builtin_return_address(0), address, bases);
}

__attribute__((alias("_Unwind_Find_FDE"))) fde_finder own_fde_finder;

PUBLIC void *_Unwind_FindEnclosingFunction(void *return_address) {
  struct dwarf_eh_bases bases;
  return find_fde(address_of(return_address) - 1, &bases) == NULL ? NULL : bases.func;
}

static bool add(const char *name, const void *pointer, enum table_form form, void *object,
                void *text, void *data) {
  libgcc_tell_of_adding(name, pointer, object, text, data);
  return registration_add(
      &(struct registration){pointer, form, object, {address_of(text), address_of(data)}});
}

PUBLIC void __register_frame(void *table) {
  if (add(__func__, table, FORM_TABLE, NULL, NULL, NULL))
    llvm_add_fde(table);
}

PUBLIC void __register_frame_info(const void *table, void *object) {
  add(__func__, table, FORM_TABLE, object, NULL, NULL);
}

PUBLIC void __register_frame_info_bases(const void *table, void *object, void *text, void *data) {
  add(__func__, table, FORM_TABLE, object, text, data);
}

PUBLIC void __register_frame_table(void *tables) {
  add(__func__, tables, FORM_LIST, NULL, NULL, NULL);
}

PUBLIC void __register_frame_info_table(void *tables, void *object) {
  add(__func__, tables, FORM_LIST, object, NULL, NULL);
}

PUBLIC void __register_frame_info_table_bases(void *tables, void *object, void *text, void *data) {
  add(__func__, tables, FORM_LIST, object, text, data);
}

PUBLIC void __deregister_frame(void *table) {
  llvm_remove_fde(table);
  libgcc_tell_of_removal(__func__, table);
  registration_remove(table);
}

PUBLIC void *__deregister_frame_info(const void *table) {
  void *theirs = libgcc_tell_of_removal(__func__, table), *ours = registration_remove(table);
  return ours != NULL ? ours : theirs;
}

/* libgcc_s ends its other calls in this one, even for a table that went into its own list. */
PUBLIC void *__deregister_frame_info_bases(const void *table) {
  if (!registration_exists(table))
    return libgcc_remove_own(table);
  libgcc_tell_of_removal(__func__, table);
  return registration_remove(table);
}
