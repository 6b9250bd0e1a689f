/* From an address to the name of its function or its file. */
#include "compat/unw/layer.h"
#include "unwind/include/uncoil/jit.h"
#include "unwind/tools/elf/loaded_symbol.h"

/* The JIT builder is optional, and a static program has it only if it generates code. */
#pragma weak uncoil_jit_name

/* A name that fills the buffer is taken to have been cut. */
static bool find_generated_name(uint64_t address, char *name, size_t capacity,
                                struct code_name *found) {
  const void *start;
  if (uncoil_jit_name == NULL ||
      uncoil_jit_name(pointer_at(address), name, capacity, &start) != UNCOIL_OK || name[0] == '\0')
    return false;
  *found = (struct code_name){.start = address_of(start), .is_cut_short = true};
  for (size_t i = 0; i + 1 < capacity && found->is_cut_short; i++)
    found->is_cut_short = name[i] != '\0';
  return true;
}

bool find_code_name(uint64_t address, char *name, size_t capacity, struct code_name *found) {
  if (capacity != 0)
    name[0] = '\0';
  if (find_generated_name(address, name, capacity, found))
    return true;
  struct module module;
  struct loaded_symbol symbol;
  if (!uncoil_private_trace.find_file(address, &module) ||
      !loaded_symbol_find(&module, address, name, capacity, &symbol))
    return false;
  *found = (struct code_name){symbol.start, symbol.end, symbol.is_cut_short};
  return true;
}

size_t find_code_file(uint64_t address, char *path, size_t capacity, uint64_t *offset) {
  struct module module;
  if (!uncoil_private_trace.find_file(address, &module))
    return 0;
  for (const Elf64_Phdr *at = module.headers; at < module.headers + module.header_count; at++) {
    const uint64_t distance = address - module.bias - at->p_vaddr;
    if (at->p_type == PT_LOAD && distance < at->p_memsz) {
      *offset = at->p_offset + distance;
      return loaded_module_path(&module, address, path, capacity);
    }
  }
  return 0;
}
