/* What a frame's function is, and what it is called. */
#include "compat/llvm/cursor.h"

PUBLIC int unw_get_proc_info(unw_cursor_t *cursor, unw_proc_info_t *info) {
  struct procedure procedure;
  *info = (unw_proc_info_t){0};
  if (uncoil_private_trace.find_procedure(lookup_address(frame_of(cursor)), &procedure) !=
      UNCOIL_OK)
    return UNW_ENOINFO;
  *info =
      (unw_proc_info_t){.start_ip = procedure.start,
                        .end_ip = procedure.end,
                        .lsda = procedure.lsda,
                        .handler = procedure.personality,
                        .gp = procedure.args_size,
                        .format = FORMAT_OF_DWARF,
                        .unwind_info_size = (uint32_t)procedure.fde_size,
                        .unwind_info = address_of(procedure.fde.section) + procedure.fde.fde_offset,
                        .extra = procedure.module_base};
  return UNW_ESUCCESS;
}
ALSO_WITH_UNDERSCORES(unw_get_proc_info);

PUBLIC int unw_get_proc_name(unw_cursor_t *cursor, char *name, size_t capacity,
                             unw_word_t *offset) {
  struct code_name found;
  if (!find_code_name(lookup_address(frame_of(cursor)), name, capacity, &found))
    return UNW_EUNSPEC;
  if (offset != NULL)
    *offset = frame_of(cursor)->value[UNCOIL_PC] - found.start;
  return UNW_ESUCCESS;
}
ALSO_WITH_UNDERSCORES(unw_get_proc_name);

/* LLVM's "cache" is its list of registered FDEs. */
PUBLIC void unw_iterate_dwarf_unwind_cache(void (*visit)(unw_word_t start_ip, unw_word_t end_ip,
                                                         unw_word_t fde, unw_word_t table)) {
  uncoil_private_trace.visit_fdes(visit);
}
ALSO_WITH_UNDERSCORES(unw_iterate_dwarf_unwind_cache);
