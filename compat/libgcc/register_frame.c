/* libgcc's calls for registering tables and for finding an FDE. No header declares most of them:
   their callers do. */
#include "compat/libgcc/others.h"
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
  struct fde fde;
  if (lookup_fde(address, &fde) != UNCOIL_OK)
    return NULL;
  *bases = (struct dwarf_eh_bases){pointer_at(fde.section.text_base),
                                   pointer_at(fde.section.data_base), pointer_at(fde.start)};
  return fde.record;
}

PUBLIC const void *_Unwind_Find_FDE(void *address, struct dwarf_eh_bases *bases) {
  const void *record = find_fde(address_of(address), bases);
  if (LIKELY(record != NULL) || module_code_is_at(address_of(address)))
    return record;
  fde_finder *finder = libgcc_own_finder(address_of(__builtin_return_address(0)));
  return finder != NULL ? finder(address, bases) : NULL;
}

__attribute__((alias("_Unwind_Find_FDE"))) fde_finder own_fde_finder;

PUBLIC void *_Unwind_FindEnclosingFunction(void *return_address) {
  struct dwarf_eh_bases bases;
  return find_fde(address_of(return_address) - 1, &bases) == NULL ? NULL : bases.func;
}

static bool add(const char *name, const void *pointer, enum table_form form, void *object,
                void *text, void *data) {
  return add_everywhere(
      name, &(struct registration){pointer, form, object, {address_of(text), address_of(data)}, 0});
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
  remove_everywhere(__func__, table, false);
}

PUBLIC void *__deregister_frame_info(const void *table) {
  return remove_everywhere(__func__, table, false);
}

/* libgcc_s ends its other calls in this one, even for a table that went into its own list. */
PUBLIC void *__deregister_frame_info_bases(const void *table) {
  return remove_everywhere(__func__, table, true);
}
