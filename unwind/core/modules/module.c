#include "unwind/core/modules/module.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include "unwind/core/base/system.h"
#include "unwind/core/base/text.h"
#include "unwind/core/modules/elf_note.h"
#include "unwind/core/modules/uncoil_note.h"

const Elf64_Phdr *module_header(const struct module *module, uint32_t type) {
  for (size_t i = 0; i < module->header_count; i++)
    if (module->headers[i].p_type == type)
      return &module->headers[i];
  return NULL;
}

const Elf64_Phdr *module_segment(const struct module *module, uint64_t address) {
  for (size_t i = 0; i < module->header_count; i++) {
    const Elf64_Phdr *header = &module->headers[i];
    if (header->p_type == PT_LOAD && address - module->bias - header->p_vaddr < header->p_memsz)
      return header;
  }
  return NULL;
}

bool module_has_code_at(const struct module *module, uint64_t address) {
  const Elf64_Phdr *segment = module_segment(module, address);
  return segment != NULL && (segment->p_flags & PF_X) != 0;
}

struct dwarf_section module_bytes(const struct module *module, uint64_t address) {
  const Elf64_Phdr *segment = module_segment(module, address);
  struct dwarf_section bytes = {.memory = &probed_memory};
  if (segment != NULL && (segment->p_flags & PF_R) != 0) {
    bytes.begin = pointer_at(module->bias + segment->p_vaddr);
    bytes.end = bytes.begin + segment->p_memsz;
  }
  return bytes;
}

bool module_holds(const struct module *module, uint64_t address, uint64_t size) {
  const struct dwarf_section bytes = module_bytes(module, address);
  return bytes.begin != NULL && size <= address_of(bytes.end) - address;
}

struct reader module_note(const struct module *module, const char *name, uint32_t type) {
  for (size_t i = 0; i < module->header_count; i++) {
    const Elf64_Phdr *header = &module->headers[i];
    if (header->p_type != PT_NOTE)
      continue;
    const uint64_t address = module->bias + header->p_vaddr;
    const struct dwarf_section bytes = module_bytes(module, address);
    struct reader rest = reader_at(&bytes, section_at(&bytes, address));
    const struct reader notes = read_block(&rest, header->p_memsz);
    const struct reader note = read_note(notes, name, type);
    if (!note.failed)
      return note;
  }
  return (struct reader){.failed = true};
}

const struct anchor *module_anchor(const struct module *module) {
  struct reader note = module_note(module, NOTE_NAME, NOTE_ANCHOR);
  const uint64_t here = address_of(note.at);
  const uint64_t offset = read_signed(&note, 4);
  return note.failed ? NULL : pointer_at(here + offset);
}

const char *module_path(const struct module *module) {
  return module->path[0] != '\0' ? module->path : pointer_at(getauxval(AT_EXECFN));
}

static void set_base(struct module *module) {
  const Elf64_Phdr *first = module_header(module, PT_LOAD);
  module->base = first == NULL ? 0 : page_start(module->bias + first->p_vaddr);
}

static bool is_elf_header(const Elf64_Ehdr *header) {
  return text_after((const char *)header->e_ident, ELFMAG) != NULL;
}

bool module_of_program(struct module *module) {
  const uint64_t headers = getauxval(AT_PHDR);
  *module = (struct module){
      .headers = pointer_at(headers), .header_count = getauxval(AT_PHNUM), .path = ""};
  const Elf64_Phdr *own = module_header(module, PT_PHDR);
  const Elf64_Ehdr *elf = pointer_at(page_start(headers));
  if (own != NULL)
    module->bias = headers - own->p_vaddr;
  else if (headers != 0 && is_elf_header(elf)) /* Static programs may lack PT_PHDR. */
    module->bias = getauxval(AT_ENTRY) - elf->e_entry;
  set_base(module);
  return module->header_count != 0;
}

static bool find_in_program(uint64_t address, struct module *module) {
  return module_of_program(module) && module_segment(module, address) != NULL;
}

struct listed_search {
  uint64_t address;
  struct module *module;
};

static int try_listed_module(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  const struct listed_search *search = data;
  *search->module = (struct module){.bias = info->dlpi_addr,
                                    .headers = info->dlpi_phdr,
                                    .header_count = info->dlpi_phnum,
                                    .path = info->dlpi_name};
  set_base(search->module);
  return module_segment(search->module, search->address) != NULL;
}

static bool find_in_list(uint64_t address, struct module *module) {
  struct listed_search search = {address, module};
  return dl_iterate_phdr(try_listed_module, &search) != 0;
}

#if defined(DLFO_EH_SEGMENT_TYPE) && !defined(UNCOIL_WITHOUT_DL_FIND_OBJECT)

bool module_find(uint64_t address, struct module *module) {
  struct dl_find_object found;
  /* In a static program this fails during the first malloc, and later covers only the code. */
  if (_dl_find_object(pointer_at(address), &found) != 0)
    return find_in_program(address, module);
  const struct link_map *link = found.dlfo_link_map;
  if (link->l_prev == NULL && find_in_program(address, module))
    return true;

  const Elf64_Ehdr *elf = found.dlfo_map_start;
  /* patchelf may move the program headers to where only the loader knows. */
  if (!is_elf_header(elf) || elf->e_phoff > PAGE_BYTES ||
      elf->e_phoff + elf->e_phnum * sizeof(Elf64_Phdr) > PAGE_BYTES)
    return find_in_list(address, module);
  *module = (struct module){.base = address_of(elf),
                            .bias = link->l_addr,
                            .headers = pointer_at(address_of(elf) + elf->e_phoff),
                            .header_count = elf->e_phnum,
                            .path = link->l_name};
  return module_segment(module, address) != NULL;
}

struct module_span module_span_at(uint64_t address) {
  struct dl_find_object found;
  if (_dl_find_object(pointer_at(address), &found) != 0)
    return (struct module_span){0, 0};
  return (struct module_span){page_start(address_of(found.dlfo_map_start)),
                              address_of(found.dlfo_map_end)};
}

#else /* glibc before 2.35 */

bool module_find(uint64_t address, struct module *module) {
  return find_in_program(address, module) || find_in_list(address, module);
}

struct module_span module_span_at(uint64_t address) {
  struct module module;
  if (!module_find(address, &module))
    return (struct module_span){0, 0};
  const Elf64_Phdr *segment = module_segment(&module, address);
  return (struct module_span){module.base, module.bias + segment->p_vaddr + segment->p_memsz};
}

#endif
