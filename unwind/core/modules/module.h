/* The loaded ELF file at an address, read from its program headers. */
#pragma once

#include <elf.h>

#include "unwind/core/base/system.h"
#include "unwind/core/dwarf/reader.h"

/* A load number tells one load of a file from any other at the same address. */
#define LOAD_UNKNOWN UINT64_C(0)
#define LOAD_PERMANENT UINT64_MAX /* The module can never be unloaded. */

/* Good for as long as the file stays loaded. */
struct module {
  uint64_t base; /* The start of its mapping. */
  uint64_t bias; /* Added to the addresses in its headers. */
  const Elf64_Phdr *headers;
  size_t header_count;
  const char *path;       /* Empty for the program. */
  uint64_t frames_header; /* Its .eh_frame_hdr, or 0. */
  uint64_t load;
};

/* How often the tables of loaded code have been overridden, or found or said to have changed in
   place. Raising it ends all that is cached of any module. */
extern HIDDEN _Atomic uint64_t code_changes;

/* These three are in the C library's folder, and take no lock unless that library forces them to. */
bool module_find(uint64_t address, struct module *module);

/* For a module that is not permanent: what module_find would give as `load`, much sooner. */
uint64_t module_load_number(uint64_t address);

/* The same for `base`, of any module. 0 if there is none. */
uint64_t module_base_at(uint64_t address);

static inline bool module_is_permanent(const struct module *module) {
  return module->load == LOAD_PERMANENT;
}

/* Fills in `base` and `frames_header` from the headers. Linkers put the segments first, and the
   other header near the end. Removing that section can leave it behind, with no size. */
ALWAYS_INLINE void module_complete(struct module *module) {
  const Elf64_Phdr *first = module->headers;
  const Elf64_Phdr *last = first + module->header_count;
  while (first != last && first->p_type != PT_LOAD)
    first++;
  module->base = first == last ? 0 : page_start(module->bias + first->p_vaddr);
  while (last != module->headers && last[-1].p_type != PT_GNU_EH_FRAME)
    last--;
  module->frames_header =
      last == module->headers || last[-1].p_memsz == 0 ? 0 : module->bias + last[-1].p_vaddr;
}

/* The program itself. Works before libc has initialised its own list. */
bool module_of_program(struct module *module);

/* A static program has the vDSO as well as itself, and no list that says so. */
bool module_of_vdso(struct module *module);
#define VDSO_NAME "linux-vdso.so.1"

/* Null if the kernel gave no vDSO. */
const Elf64_Ehdr *vdso_header(void);

/* The first header of a type, or null. */
static inline const Elf64_Phdr *module_header(const struct module *module, uint32_t type) {
  for (size_t i = 0; i < module->header_count; i++)
    if (module->headers[i].p_type == type)
      return &module->headers[i];
  return NULL;
}

/* The loaded segment that holds `address`, or null. */
static inline const Elf64_Phdr *module_segment(const struct module *module, uint64_t address) {
  const Elf64_Phdr *const end = module->headers + module->header_count;
  for (const Elf64_Phdr *header = module->headers; header != end; header++)
    if (address - module->bias - header->p_vaddr < header->p_memsz && header->p_type == PT_LOAD)
      return header;
  return NULL;
}

static inline bool module_has_code_at(const struct module *module, uint64_t address) {
  const Elf64_Phdr *segment = module_segment(module, address);
  return segment != NULL && (segment->p_flags & PF_X) != 0;
}

static inline bool module_code_is_at(uint64_t address) {
  struct module module;
  return module_find(address, &module) && module_has_code_at(&module, address);
}

/* This process's memory. Only what no module holds takes a probe. */
extern HIDDEN const struct memory module_memory;

/* Part of this process, as bytes to parse. Field by field, since a copy of the whole would wait for
   the stores that made it. */
ALWAYS_INLINE void open_bytes(const uint8_t *begin, const uint8_t *end,
                              struct dwarf_section *bytes) {
  bytes->begin = begin;
  bytes->end = end;
  bytes->bias = bytes->load_bias = bytes->text_base = bytes->data_base = 0;
  bytes->memory = &module_memory;
  bytes->is_debug_frame = false;
}

/* Whether all of a range lies in one segment, where the program can read and not write. */
__attribute__((pure)) bool module_holds_constant(const struct module *module, uint64_t address,
                                                 uint64_t size);

/* The readable segment that holds `address`; empty if there is none. True if that byte is constant. */
ALWAYS_INLINE bool module_open_bytes(const struct module *module, uint64_t address,
                                     struct dwarf_section *bytes) {
  const Elf64_Phdr *segment = module_segment(module, address);
  const bool is_readable = segment != NULL && (segment->p_flags & PF_R) != 0;
  const uint8_t *begin = is_readable ? pointer_at(module->bias + segment->p_vaddr) : NULL;
  open_bytes(begin, is_readable ? begin + segment->p_memsz : NULL, bytes);
  return is_readable &&
         ((segment->p_flags & PF_W) == 0 || module_holds_constant(module, address, 1));
}

static inline struct dwarf_section module_bytes(const struct module *module, uint64_t address) {
  struct dwarf_section bytes;
  module_open_bytes(module, address, &bytes);
  return bytes;
}

/* Whether all of a range lies in one readable segment. */
static inline bool module_holds(const struct module *module, uint64_t address, uint64_t size) {
  const struct dwarf_section bytes = module_bytes(module, address);
  return bytes.begin != NULL && size <= address_of(bytes.end) - address;
}

/* The contents of a note; failed if the module has no such note. */
struct reader module_note(const struct module *module, const char *name, uint32_t type);

/* Whether it has the note that marks a copy of uncoil. */
bool module_is_marked_uncoil(const struct module *module);

/* What -luncoil left in the module, or null. */
const struct anchor *module_anchor(const struct module *module);

/* The path it was loaded by. */
const char *module_path(const struct module *module);
