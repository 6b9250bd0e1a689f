#include "unwind/core/modules/module.h"

#include <errno.h>
#include <sys/auxv.h>

#include "unwind/core/base/system.h"
#include "unwind/core/base/text.h"
#include "unwind/core/modules/elf_note.h"
#include "unwind/core/modules/uncoil_note.h"

START_UP_DATA _Atomic uint64_t code_changes;

bool module_holds_constant(const struct module *module, uint64_t address, uint64_t size) {
  const Elf64_Phdr *segment = module_segment(module, address);
  if (segment == NULL || (segment->p_flags & PF_R) == 0 ||
      size > module->bias + segment->p_vaddr + segment->p_memsz - address)
    return false;
  if ((segment->p_flags & PF_W) == 0)
    return true;
  const Elf64_Phdr *relro = module_header(module, PT_GNU_RELRO);
  return relro != NULL && relro->p_memsz >= size &&
         address - module->bias - relro->p_vaddr <= relro->p_memsz - size;
}

static bool read_module(void *data, uint64_t address, void *out, size_t size) {
  (void)data;
  struct module module;
  if (!(module_find(address, &module) && module_holds(&module, address, size)) &&
      !system_range_is_readable(address, size))
    return false;
  load_bytes(address, out, size);
  return true;
}

const struct memory module_memory = {.read = read_module};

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

bool module_is_marked_uncoil(const struct module *module) {
  return !module_note(module, NOTE_NAME, NOTE_CODE_INDEX).failed;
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

const Elf64_Ehdr *vdso_header(void) {
  const int programs_errno = errno;
  const uint64_t header = getauxval(AT_SYSINFO_EHDR);
  errno = programs_errno;
  return pointer_at(header);
}

bool module_of_program(struct module *module) {
  const uint64_t headers = getauxval(AT_PHDR);
  *module = (struct module){.headers = pointer_at(headers),
                            .header_count = getauxval(AT_PHNUM),
                            .path = "",
                            .load = LOAD_PERMANENT};
  const Elf64_Phdr *own = module_header(module, PT_PHDR);
  const Elf64_Ehdr *elf = pointer_at(page_start(headers));
  if (own != NULL)
    module->bias = headers - own->p_vaddr;
  else if (headers != 0 &&
           text_after((const char *)elf, ELFMAG) != NULL) /* Static, with no PT_PHDR. */
    module->bias = getauxval(AT_ENTRY) - elf->e_entry;
  module_complete(module);
  return module->header_count != 0;
}

bool module_of_vdso(struct module *module) {
  const Elf64_Ehdr *elf = vdso_header();
  if (elf == NULL)
    return false;
  *module = (struct module){.headers = pointer_at(address_of(elf) + elf->e_phoff),
                            .header_count = elf->e_phnum,
                            .path = VDSO_NAME,
                            .load = LOAD_PERMANENT};
  module->bias = address_of(elf) - module_header(module, PT_LOAD)->p_vaddr;
  module_complete(module);
  return true;
}
