/* From an address in a process to its names, its unwind table and its bytes. */
#include <errno.h>

#include "unwind/tools/process/outermost.h"
#include "unwind/tools/process/registered.h"

static struct module_entry *module_at(const uncoil_process *process, uint64_t address) {
  const struct range *range = ranges_find(&process->map.modules, address);
  return range != NULL ? range->item : NULL;
}

/* For the functions that a signal handler may call, and that may open files. */
#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int saved_errno = errno

static void restore_errno(const int *saved) {
  errno = *saved;
}

bool process_read_or_files(void *data, uint64_t address, void *out, size_t size) {
  KEEP_ERRNO;
  uncoil_process *process = data;
  if (process_read(process, address, out, size))
    return true;
  struct module_entry *module = module_at(process, address);
  Elf64_Phdr segment;
  if (module == NULL ||
      !elf_segment_at(&module->headers, address - module->shown.load_bias, &segment) ||
      (segment.p_flags & PF_W) != 0)
    return false;
  const struct object *object = module_object(process, &process->map, module);
  return object != NULL &&
         span_read(elf_bytes_at(&object->elf, address - module->shown.load_bias), 0, out, size);
}

/* Whether a module has code here that neither the memory nor a file can show. Such a frame is real,
   but there is nothing to guess its caller by. */
static bool is_missing_code(uncoil_process *process, const struct module_entry *module,
                            uint64_t address) {
  Elf64_Phdr segment;
  uint8_t byte;
  return elf_segment_at(&module->headers, address - module->shown.load_bias, &segment) &&
         (segment.p_flags & PF_X) != 0 && !process_read_or_files(process, address, &byte, 1);
}

static uncoil_status find_fde(void *data, uint64_t address, uncoil_fde_location *location) {
  KEEP_ERRNO;
  uncoil_process *process = data;
  struct registered registered;
  if (registered_find(process, address, &registered))
    return registered_fde(process, &registered, location);

  struct module_entry *module = module_at(process, address);
  if (module == NULL)
    return UNCOIL_NO_TABLE;
  struct object *object = module_object(process, &process->map, module);
  const uint64_t bias = module->shown.load_bias;
  struct fde fde;
  const uncoil_status status =
      object != NULL ? object_find_fde(object, address - bias, &fde) : UNCOIL_NO_TABLE;
  if (is_outermost(process, module, status == UNCOIL_OK ? &fde : NULL, address))
    return UNCOIL_END_OF_STACK;
  if (status != UNCOIL_OK)
    return is_missing_code(process, module, address) ? UNCOIL_UNREADABLE_MEMORY : status;
  const struct dwarf_section *section = &fde.section;
  *location =
      (uncoil_fde_location){.section = section->begin,
                            .section_size = (size_t)(section->end - section->begin),
                            .fde_offset = (size_t)(fde.record - section->begin),
                            .section_address = section_address(section, section->begin) + bias,
                            .load_bias = section->load_bias + bias,
                            .is_debug_frame = section->is_debug_frame};
  return UNCOIL_OK;
}

PUBLIC const uncoil_target *uncoil_process_target(uncoil_process *process) {
  process->target =
      (uncoil_target){sizeof process->target, process, process_read_or_files, find_fde};
  return &process->target;
}

PUBLIC void uncoil_process_load(uncoil_process *process) {
  KEEP_ERRNO;
  for (size_t i = 0; i < process->map.modules.count; i++) {
    struct object *object = module_object(process, &process->map, process->map.modules.at[i].item);
    if (object != NULL)
      object_load(object);
  }
}

PUBLIC const uncoil_location *uncoil_process_locate(uncoil_process *process, uint64_t address,
                                                    bool is_return_address) {
  KEEP_ERRNO;
  uncoil_location *location = &process->location;
  *location = (uncoil_location){.address = address};
  const bool follows_call = is_return_address && !is_fiber_start(process, address);
  const uint64_t inside = address - (follows_call ? 1 : 0);

  struct module_entry *module = module_at(process, inside);
  if (module != NULL) {
    location->module = &module->shown;
    const uint64_t bias = module->shown.load_bias;
    struct object *object = module_object(process, &process->map, module);
    struct symbol symbol;
    if (object != NULL)
      location->section = object_section_name(object, inside - bias);
    if (object != NULL && object_find_symbol(object, inside - bias, &symbol)) {
      location->function = symbol.name;
      location->offset = address - bias - symbol.start;
    }
  }
  struct registered registered;
  if (registered_find(process, inside, &registered)) {
    const char *name = registered_name(process, &registered);
    /* A static program registers its own tables. */
    location->is_registered = name != NULL || module == NULL;
    if (name != NULL) {
      location->function = name;
      location->offset = address - registered.code.start;
    }
  }
  return location;
}

PUBLIC size_t uncoil_format_location(const uncoil_location *location, char *buffer, size_t size) {
  const uncoil_module *module = location->module;
  char offset[24] = "", place[24] = "";
  if (location->function != NULL)
    format_text(offset, sizeof offset, "+0x%lx", location->offset);
  if (module != NULL)
    format_text(place, sizeof place, "+0x%lx)", location->address - module->load_bias);
  return format_text(buffer, size, "0x%016lx %s%s%s%s%s%s", location->address,
                     location->function != NULL ? location->function : "??", offset,
                     module != NULL ? " (" : "", module != NULL ? module->path : "", place,
                     location->is_registered ? " [registered]" : "");
}
