/* What a frame's function is, what it is called, and which file it is in. */
#include "compat/libunwind/dynamic.h"
#include "compat/libunwind/own_loader.h"

static unw_proc_info_t info_of(const struct procedure *procedure) {
  return (unw_proc_info_t){.start_ip = procedure->start,
                           .end_ip = procedure->end,
                           .lsda = procedure->lsda,
                           .handler = procedure->personality,
                           .gp = procedure->offset_table,
                           .format = UNW_INFO_FORMAT_TABLE};
}

static int describe_code(uint64_t address, unw_proc_info_t *info, bool *is_trampoline) {
  struct procedure procedure;
  const uncoil_status status = find_any_procedure(address, &procedure);
  if (status == UNCOIL_OK) {
    *info = info_of(&procedure);
    *is_trampoline = procedure.is_signal_trampoline;
    return 0;
  }
  const unw_dyn_info_t *dynamic = dynamic_info_at(address);
  if (dynamic == NULL || dynamic->format != UNW_INFO_FORMAT_DYNAMIC)
    return error_of(status);
  *info = (unw_proc_info_t){.start_ip = dynamic->start_ip,
                            .end_ip = dynamic->end_ip,
                            .handler = dynamic->u.pi.handler,
                            .gp = dynamic->gp,
                            .flags = dynamic->u.pi.flags,
                            .format = UNW_INFO_FORMAT_DYNAMIC};
  return 0;
}

PUBLIC int unw_get_proc_info(unw_cursor_t *cursor, unw_proc_info_t *info) {
  struct nongnu_cursor *self = inside(cursor);
  /* nongnu's flag is about the last table that it read, and programs rely on both readings. */
  if (describe_code(code_address(self), info, &self->is_signal_frame) != 0) {
    /* For code with no table the API gives a function of one byte, and no error. */
    const uint64_t ip = self->is_past_end ? 0 : self->frame.value[UNCOIL_PC];
    *info = (unw_proc_info_t){.start_ip = ip, .end_ip = ip + 1};
  }
  return 0;
}

PUBLIC int unw_get_proc_info_by_ip(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info,
                                   void *unused) {
  (void)unused;
  return space == &local_space ? describe_code(ip, info, &(bool){false}) : -UNW_EINVAL;
}

PUBLIC int unw_get_proc_info_in_range(unw_word_t start_ip, unw_word_t end_ip,
                                      unw_word_t eh_frame_hdr, unw_word_t eh_frame_hdr_size,
                                      unw_word_t arm_exidx, unw_word_t arm_exidx_size,
                                      unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info,
                                      int need_unwind_info, void *unused) {
  (void)arm_exidx, (void)arm_exidx_size, (void)need_unwind_info, (void)unused;
  if (space != &local_space)
    return -UNW_EINVAL;
  if (eh_frame_hdr == 0 || ip < start_ip || ip >= end_ip)
    return -UNW_ENOINFO;
  struct procedure procedure;
  const uncoil_status status =
      uncoil_private_trace.find_procedure_in(eh_frame_hdr, eh_frame_hdr_size, ip, &procedure);
  if (status != UNCOIL_OK)
    return error_of(status);
  *info = info_of(&procedure);
  return 0;
}

/* All formats have the name in the same place. */
static bool find_dynamic_name(uint64_t address, char *name, size_t capacity,
                              struct code_name *found) {
  const unw_dyn_info_t *dynamic = dynamic_info_at(address);
  if (dynamic == NULL || dynamic->u.pi.name_ptr == 0)
    return false;
  const char *text = pointer_at(dynamic->u.pi.name_ptr);
  size_t length = 0;
  for (; length + 1 < capacity && text[length] != '\0'; length++)
    name[length] = text[length];
  if (capacity != 0)
    name[length] = '\0';
  *found = (struct code_name){dynamic->start_ip, dynamic->end_ip, text[length] != '\0'};
  return true;
}

/* Names the code at `address`, and gives the offset of `ip` from that name. */
static int name_code(uint64_t address, uint64_t ip, char *name, size_t capacity,
                     unw_word_t *offset) {
  struct code_name found;
  if (!find_code_name(address, name, capacity, &found) &&
      !find_dynamic_name(address, name, capacity, &found))
    return -UNW_ENOINFO;
  if (offset != NULL)
    *offset = ip - found.start;
  return found.is_cut_short ? -UNW_ENOMEM : 0;
}

PUBLIC int unw_get_proc_name(unw_cursor_t *cursor, char *name, size_t capacity,
                             unw_word_t *offset) {
  const struct nongnu_cursor *self = inside(cursor);
  return name_code(code_address(self), self->frame.value[UNCOIL_PC], name, capacity, offset);
}

PUBLIC int unw_get_proc_name_by_ip(unw_addr_space_t space, unw_word_t ip, char *name,
                                   size_t capacity, unw_word_t *offset, void *unused) {
  (void)unused;
  return space == &local_space ? name_code(ip, ip, name, capacity, offset) : -UNW_EINVAL;
}

static int name_file(uint64_t address, uint64_t ip, char *path, size_t capacity,
                     unw_word_t *offset) {
  uint64_t place;
  const size_t length = find_code_file(address, path, capacity, &place);
  if (length == 0)
    return -UNW_ENOINFO;
  if (offset != NULL)
    *offset = place + (ip - address);
  return length < capacity ? 0 : -UNW_ENOMEM;
}

PUBLIC int unw_get_elf_filename(unw_cursor_t *cursor, char *path, size_t capacity,
                                unw_word_t *offset) {
  const struct nongnu_cursor *self = inside(cursor);
  return name_file(code_address(self), self->frame.value[UNCOIL_PC], path, capacity, offset);
}

PUBLIC int unw_get_elf_filename_by_ip(unw_addr_space_t space, unw_word_t ip, char *path,
                                      size_t capacity, unw_word_t *offset, void *unused) {
  (void)unused;
  return space == &local_space ? name_file(ip, ip, path, capacity, offset) : -UNW_EINVAL;
}
