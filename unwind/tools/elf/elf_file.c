#include "unwind/tools/elf/elf_file.h"

#include "unwind/arch/cpu.h"
#include "unwind/arch/tools.h"
#include "unwind/core/modules/elf_note.h"

const char *elf_check_header(const Elf64_Ehdr *header) {
  if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
    return "not an ELF file";
  if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB ||
      header->e_machine != ELF_MACHINE)
    return "an ELF file, but not for " MACHINE_NAME;
  if (header->e_phnum != 0 && header->e_phentsize != sizeof(Elf64_Phdr))
    return "malformed ELF header";
  return NULL;
}

/* The whole entries that the file has of a table. */
static struct span header_table(struct elf *elf, uint64_t offset, uint64_t count, size_t size) {
  if (offset == 0 || count == 0)
    return (struct span){0};
  const uint64_t room = span_up_to(elf->file, offset, UINT64_MAX).size / size;
  elf->is_truncated |= count > room;
  return span_part(elf->file, offset, (count < room ? count : room) * size);
}

const char *elf_parse(struct span file, struct elf *elf) {
  *elf = (struct elf){.file = file};
  const Elf64_Ehdr *header = &elf->header;
  if (!span_read(file, 0, &elf->header, sizeof elf->header)) {
    const struct span magic = {(const uint8_t *)ELFMAG, SELFMAG};
    return span_equal(span_part(file, 0, SELFMAG), magic) ? "truncated in its ELF header"
                                                          : "not an ELF file";
  }
  const char *error = elf_check_header(header);
  if (error != NULL)
    return error;

  /* Numbers too large for the header are kept in section 0. */
  Elf64_Shdr first = {.sh_info = PN_XNUM};
  if (header->e_shoff != 0 && header->e_shentsize == sizeof first) {
    span_read(file, header->e_shoff, &first, sizeof first);
    elf->sections = header_table(
        elf, header->e_shoff, header->e_shnum != 0 ? header->e_shnum : first.sh_size, sizeof first);
  }
  elf->segments = header_table(elf, header->e_phoff,
                               header->e_phnum != PN_XNUM ? header->e_phnum : first.sh_info,
                               sizeof(Elf64_Phdr));
  Elf64_Shdr names;
  if (elf_section(elf, header->e_shstrndx != SHN_XINDEX ? header->e_shstrndx : first.sh_link,
                  &names))
    elf->section_names = elf_section_bytes(elf, &names);
  Elf64_Phdr segment;
  for (size_t i = 0; elf_segment(elf, i, &segment); i++)
    elf->is_truncated |= elf_segment_bytes(elf, &segment).size < segment.p_filesz;
  return NULL;
}

bool elf_segment(const struct elf *elf, size_t index, Elf64_Phdr *segment) {
  return span_item(elf->segments, index, segment, sizeof *segment);
}

bool elf_section(const struct elf *elf, size_t index, Elf64_Shdr *section) {
  return span_item(elf->sections, index, section, sizeof *section);
}

bool elf_find_segment(const struct elf *elf, uint32_t type, Elf64_Phdr *segment) {
  for (size_t i = 0; elf_segment(elf, i, segment); i++)
    if (segment->p_type == type)
      return true;
  return false;
}

bool elf_find_section(const struct elf *elf, const char *name, Elf64_Shdr *section) {
  for (size_t i = 0; elf_section(elf, i, section); i++)
    if (strcmp(elf_section_name(elf, section), name) == 0)
      return true;
  return false;
}

bool elf_segment_at(const struct elf *elf, uint64_t address, Elf64_Phdr *segment) {
  for (size_t i = 0; elf_segment(elf, i, segment); i++)
    if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_memsz)
      return true;
  return false;
}

bool elf_section_at(const struct elf *elf, uint64_t address, Elf64_Shdr *section) {
  for (size_t i = 0; elf_section(elf, i, section); i++) {
    /* .tbss has an address, but shares it with whatever follows. */
    const bool takes_room = (section->sh_flags & SHF_ALLOC) != 0 &&
                            !((section->sh_flags & SHF_TLS) != 0 && section->sh_type == SHT_NOBITS);
    if (takes_room && address - section->sh_addr < section->sh_size)
      return true;
  }
  return false;
}

bool elf_extent(const struct elf *elf, uint64_t *start, uint64_t *end) {
  *start = UINT64_MAX;
  *end = 0;
  Elf64_Phdr segment;
  for (size_t i = 0; elf_segment(elf, i, &segment); i++) {
    if (segment.p_type != PT_LOAD)
      continue;
    if (segment.p_vaddr < *start)
      *start = page_start(segment.p_vaddr);
    if (segment.p_vaddr + segment.p_memsz > *end)
      *end = segment.p_vaddr + segment.p_memsz;
  }
  return *start < *end;
}

const char *elf_section_name(const struct elf *elf, const Elf64_Shdr *section) {
  const char *name = span_string(elf->section_names, section->sh_name);
  return name != NULL ? name : "";
}

struct span elf_section_bytes(const struct elf *elf, const Elf64_Shdr *section) {
  if (section->sh_type == SHT_NOBITS || section->sh_type == SHT_NULL)
    return (struct span){0};
  return span_part(elf->file, section->sh_offset, section->sh_size);
}

struct span elf_segment_bytes(const struct elf *elf, const Elf64_Phdr *segment) {
  return span_up_to(elf->file, segment->p_offset, segment->p_filesz);
}

struct span elf_bytes_at(const struct elf *elf, uint64_t address) {
  Elf64_Phdr segment;
  if (!elf_segment_at(elf, address, &segment))
    return (struct span){0};
  return span_up_to(elf_segment_bytes(elf, &segment), address - segment.p_vaddr, UINT64_MAX);
}

bool elf_take_note(struct span *notes, uint64_t address, const char *name, uint32_t type,
                   struct elf_note *note) {
  if (notes->data == NULL)
    return false;
  const struct reader content =
      read_note((struct reader){notes->data, notes->data + notes->size, false}, name, type);
  if (content.failed)
    return false;
  const uint64_t offset = (uint64_t)(content.at - notes->data), size = reader_left(&content);
  *note = (struct elf_note){{content.at, size}, address + offset};
  *notes = span_up_to(*notes, offset + size + -size % 4, UINT64_MAX);
  return true;
}

bool elf_find_note(const struct elf *elf, const char *name, uint32_t type, struct elf_note *note) {
  Elf64_Phdr segment;
  for (size_t i = 0; elf_segment(elf, i, &segment); i++) {
    struct span notes = elf_segment_bytes(elf, &segment);
    if (segment.p_type == PT_NOTE && elf_take_note(&notes, segment.p_vaddr, name, type, note))
      return true;
  }
  /* The segments of a debug file may no longer say where anything is. */
  Elf64_Shdr section;
  for (size_t i = 0; elf_section(elf, i, &section); i++) {
    struct span notes = elf_section_bytes(elf, &section);
    if (section.sh_type == SHT_NOTE && elf_take_note(&notes, section.sh_addr, name, type, note))
      return true;
  }
  return false;
}

struct span elf_build_id(const struct elf *elf) {
  struct elf_note note;
  return elf_find_note(elf, ELF_NOTE_GNU, NT_GNU_BUILD_ID, &note) ? note.content : (struct span){0};
}

uint64_t elf_note_target(const struct elf_note *note) {
  int32_t offset;
  return span_read(note->content, 0, &offset, sizeof offset)
             ? note->address + (uint64_t)(int64_t)offset
             : 0;
}
