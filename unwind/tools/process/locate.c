/* From an address in a process to its names, its unwind table and its bytes. */
#include <stdio.h>

#include "unwind/arch/code.h"
#include "unwind/core/base/escape.h"
#include "unwind/tools/elf/keep_errno.h"

#include "unwind/tools/process/jit_images.h"
#include "unwind/tools/process/module_object.h"
#include "unwind/tools/process/outermost.h"
#include "unwind/tools/process/perf_names.h"
#include "unwind/tools/process/registered.h"

/* Whether a module has code here that neither the memory nor a file can show. Such a frame is real,
   but there is nothing to guess its caller by. */
static bool is_missing_code(uncoil_process *process, const struct module_entry *module,
                            uint64_t address) {
  Elf64_Phdr segment;
  uint8_t byte;
  return elf_segment_at(&module->headers, address - module->shown.load_bias, &segment) &&
         (segment.p_flags & PF_X) != 0 && !process_read_or_files(process, address, &byte, 1);
}

static uncoil_fde_location location_of(const struct fde *fde, uint64_t bias) {
  const struct dwarf_section *section = &fde->section;
  return (uncoil_fde_location){.section = section->begin,
                               .section_size = (size_t)(section->end - section->begin),
                               .fde_offset = (size_t)(fde->record - section->begin),
                               .section_address = section_address(section, section->begin) + bias,
                               .load_bias = section->load_bias + bias,
                               .is_debug_frame = section->is_debug_frame};
}

static uncoil_status find_in_module(uncoil_process *process, struct module_entry *module,
                                    uint64_t address, uncoil_fde_location *location) {
  struct object *object = module_object(process, &process->map, module);
  const uint64_t bias = module->shown.load_bias;
  /* Go's .debug_frame is made from this table, and leaves out where the stack changes. */
  struct go_function function;
  if (object != NULL && go_find_function(&object->go, address - bias, &function)) {
    if (begins_go_stack(&function))
      return UNCOIL_END_OF_STACK;
    if (go_frame_fde(function.frame_size, function.switches_stack, address, process->go_records,
                     location))
      return UNCOIL_OK;
  }
  struct fde fde;
  const uncoil_status status =
      object != NULL ? object_find_fde(object, address - bias, &fde) : UNCOIL_NO_TABLE;
  if (is_outermost(process, module, status == UNCOIL_OK ? &fde : NULL, address))
    return UNCOIL_END_OF_STACK;
  if (status == UNCOIL_NO_TABLE && object != NULL && object->go.function_count != 0 &&
      go_crosscall_fde(&(struct memory){process_read_or_files, process}, address,
                       process->go_records, location))
    return UNCOIL_OK;
  if (status != UNCOIL_OK)
    return is_missing_code(process, module, address) ? UNCOIL_UNREADABLE_MEMORY : status;
  *location = location_of(&fde, bias);
  return UNCOIL_OK;
}

/* A JIT may also generate code into a buffer among a module's variables. */
static struct object *jit_image_for(uncoil_process *process, uint64_t address) {
  const struct module_entry *module = map_module_at(&process->map, address);
  Elf64_Phdr segment;
  const bool is_in_file =
      module != NULL &&
      elf_segment_at(&module->headers, address - module->shown.load_bias, &segment) &&
      (segment.p_flags & PF_W) == 0;
  return is_in_file ? NULL : jit_image_at(process, address);
}

/* An image is only a hint: if its table is malformed, a guess may still do. */
static uncoil_status find_in_jit_image(uncoil_process *process, uint64_t address,
                                       uncoil_fde_location *location) {
  struct object *image = jit_image_for(process, address);
  struct fde fde;
  if (image == NULL || object_find_fde(image, address, &fde) != UNCOIL_OK)
    return UNCOIL_NO_TABLE;
  *location = location_of(&fde, 0);
  return UNCOIL_OK;
}

/* musl's loader is its C library too. A program that has no loader may hold either. */
static uncoil_status step_by_reading_code(uncoil_process *process, const struct memory *memory,
                                          uncoil_registers *registers) {
  const struct module_entry *module = map_module_at(&process->map, lookup_address(registers));
  if (module == NULL || code_starts_fiber(memory, registers->value[UNCOIL_PC]) ||
      !(process->map.interpreter != 0 ? module->shown.start == process->map.interpreter
                                      : module->is_program))
    return UNCOIL_PROVIDER_FAILED;
  struct caller caller;
  const uncoil_status status = caller_by_reading_code(registers, memory, memory, &caller);
  if (status == UNCOIL_OK)
    *registers = caller.registers;
  return status != UNCOIL_NO_TABLE ? status : UNCOIL_PROVIDER_FAILED;
}

/* Reads through `walked`, so that a saved sample is not continued by contexts made after it. */
static uncoil_status step_provider(void *process, const uncoil_target *walked,
                                   uncoil_registers *registers) {
  KEEP_ERRNO;
  const struct memory memory = {walked->read, walked->data};
  struct registered registered;
  return registered_find(process, lookup_address(registers), &registered)
             ? registered_step(process, &registered, &memory, registers)
             : step_by_reading_code(process, &memory, registers);
}

static uncoil_status find_fde(void *data, uint64_t address, uncoil_fde_location *location) {
  KEEP_ERRNO;
  uncoil_process *process = data;
  struct registered registered;
  if (registered_find(process, address, &registered))
    return registered.kind == CODE_PROVIDER ? UNCOIL_PROVIDER_FAILED
                                            : registered_fde(process, &registered, location);
  struct module_entry *module = map_module_at(&process->map, address);
  const uncoil_status status =
      module != NULL ? find_in_module(process, module, address, location) : UNCOIL_NO_TABLE;
  return status == UNCOIL_NO_TABLE ? find_in_jit_image(process, address, location) : status;
}

PUBLIC const uncoil_target *uncoil_process_target(uncoil_process *process) {
  process->target = (uncoil_target){sizeof process->target, process, process_read_or_files,
                                    find_fde, step_provider};
  return &process->target;
}

PUBLIC void uncoil_process_load(uncoil_process *process) {
  KEEP_ERRNO;
  for (size_t i = 0; i < process->map.modules.count; i++) {
    struct object *object = module_object(process, &process->map, process->map.modules.at[i].item);
    if (object != NULL)
      object_load(object);
  }
  perf_names_load(process);
}

static void set_function(uncoil_location *location, struct symbol symbol, uint64_t bias) {
  location->function = symbol.name;
  location->offset = location->address - bias - symbol.start;
}

static void locate_in_module(uncoil_process *process, struct module_entry *module, uint64_t inside,
                             uncoil_location *location) {
  location->module = &module->shown;
  const uint64_t bias = module->shown.load_bias;
  struct object *object = module_object(process, &process->map, module);
  if (object == NULL)
    return;
  location->section = object_section_name(object, inside - bias);
  /* A deoptimiser has a frame return to the start of a function, with only padding before it. */
  const struct memory code = {process_read_or_files, process};
  struct symbol symbol;
  if (object_find_symbol(object, inside - bias, &symbol) ||
      (inside != location->address && code_is_padding(&code, inside) &&
       object_find_symbol(object, location->address - bias, &symbol)))
    set_function(location, symbol, bias);
}

PUBLIC const uncoil_location *uncoil_process_locate(uncoil_process *process, uint64_t address,
                                                    bool is_return_address) {
  KEEP_ERRNO;
  uncoil_location *location = &process->location;
  *location = (uncoil_location){.address = address};
  const bool follows_call = is_return_address && !is_fiber_start(process, address);
  const uint64_t inside = address - (follows_call ? 1 : 0);

  struct module_entry *module = map_module_at(&process->map, inside);
  if (module != NULL)
    locate_in_module(process, module, inside, location);
  struct registered registered;
  if (registered_find(process, inside, &registered)) {
    const char *name = registered_name(process, &registered);
    /* A static program registers its own tables. */
    location->is_registered = name != NULL || module == NULL;
    if (name != NULL)
      set_function(location, (struct symbol){name, registered.code.start}, 0);
  }
  /* Such a buffer has a name of its own, which is not its code's. */
  const bool may_be_buffer = is_return_address && !location->is_registered;
  struct object *image =
      location->function == NULL || may_be_buffer ? jit_image_for(process, inside) : NULL;
  struct symbol symbol;
  if ((image != NULL && object_find_symbol(image, inside, &symbol)) ||
      (location->function == NULL && perf_names_find(process, inside, &symbol)))
    set_function(location, symbol, 0);
  return location;
}

PUBLIC size_t uncoil_format_location(const uncoil_location *location, char *buffer, size_t size) {
  const uncoil_module *module = location->module;
  char address[24], offset[24] = "", place[24] = "";
  (void)snprintf(address, sizeof address, "0x%016lx ", location->address);
  if (location->function != NULL)
    (void)snprintf(offset, sizeof offset, "+0x%lx", location->offset);
  if (module != NULL)
    (void)snprintf(place, sizeof place, "+0x%lx)", location->address - module->load_bias);
  const char *const parts[] = {address,
                               location->function != NULL ? location->function : "??",
                               offset,
                               module != NULL ? " (" : "",
                               module != NULL ? module->path : "",
                               place,
                               location->is_registered ? " [registered]" : ""};
  size_t length = 0;
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    length = append_escaped(buffer, size, length, parts[i]);
  return length;
}
