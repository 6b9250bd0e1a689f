/* What a frame's procedure is, and what it is called. */
#include "compat/libunwind/nearest_symbol.h"
#include "compat/libunwind/unw_cursor.h"
#include "unwind/include/uncoil/jit.h"

static struct unw_proc_info info_of(const struct procedure *procedure) {
  return (struct unw_proc_info){.start_ip = procedure->start,
                                .end_ip = procedure->end,
                                .lsda = procedure->lsda,
                                .handler = procedure->personality,
                                .gp = procedure->offset_table,
                                .format = UNW_INFO_FORMAT_TABLE};
}

PUBLIC int _ULx86_64_get_proc_info(struct unw_cursor *cursor, struct unw_proc_info *info) {
  struct procedure procedure;
  if (!cursor->is_past_end && uncoil_private_trace_1.find_procedure(lookup_address(&cursor->frame),
                                                                    &procedure) == UNCOIL_OK) {
    *info = info_of(&procedure);
    /* nongnu's flag is about the last table that it read, and programs rely on both readings. */
    cursor->is_signal_frame = procedure.is_signal_trampoline;
  } else {
    /* For code with no table the API gives a procedure of one byte, and no error. */
    const uint64_t ip = cursor->is_past_end ? 0 : cursor->frame.value[UNCOIL_RIP];
    *info = (struct unw_proc_info){.start_ip = ip, .end_ip = ip + 1};
  }
  return 0;
}

PUBLIC int _ULx86_64_get_proc_info_by_ip(struct unw_addr_space *space, uint64_t ip,
                                         struct unw_proc_info *info, void *argument) {
  (void)argument;
  if (space != _ULx86_64_local_addr_space)
    return -UNW_EINVAL;
  struct procedure procedure;
  const uncoil_status status = uncoil_private_trace_1.find_procedure(ip, &procedure);
  if (status != UNCOIL_OK)
    return unw_error_of(status);
  *info = info_of(&procedure);
  return 0;
}

/* A name that fills the buffer is taken to have been cut. */
static bool find_generated_name(uint64_t address, struct nearest_symbol *symbol) {
  const void *start;
  if (uncoil_jit_name(pointer_at(address), symbol->name, symbol->capacity, &start) != UNCOIL_OK ||
      symbol->name[0] == '\0')
    return false;
  symbol->address = address_of(start);
  symbol->is_cut_short = true;
  for (size_t i = 0; i + 1 < symbol->capacity && symbol->is_cut_short; i++)
    symbol->is_cut_short = symbol->name[i] != '\0';
  return true;
}

/* Names the code at `address`, and gives the offset of `ip` from that name. */
static int name_code(uint64_t address, uint64_t ip, char *name, size_t size, uint64_t *offset) {
  if (size != 0)
    name[0] = '\0';
  struct loaded_file file;
  struct nearest_symbol symbol = {.name = name, .capacity = size};
  if (!find_generated_name(address, &symbol) &&
      !(uncoil_private_trace_1.find_file(address, &file) &&
        find_nearest_symbol(&file, address, &symbol)))
    return -UNW_ENOINFO;
  if (offset != NULL)
    *offset = ip - symbol.address;
  return symbol.is_cut_short ? -UNW_ENOMEM : 0;
}

PUBLIC int _ULx86_64_get_proc_name(struct unw_cursor *cursor, char *name, size_t size,
                                   uint64_t *offset) {
  return name_code(cursor->is_past_end ? 0 : lookup_address(&cursor->frame),
                   cursor->frame.value[UNCOIL_RIP], name, size, offset);
}

PUBLIC int _ULx86_64_get_proc_name_by_ip(struct unw_addr_space *space, uint64_t ip, char *name,
                                         size_t size, uint64_t *offset, void *argument) {
  (void)argument;
  return space == _ULx86_64_local_addr_space ? name_code(ip, ip, name, size, offset) : -UNW_EINVAL;
}
