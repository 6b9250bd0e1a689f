#include "unwind/tools/elf/placed_image.h"

#include "unwind/arch/tools.h"
#include "unwind/core/dwarf/fde.h"
#include "unwind/tools/elf/elf_dynamic.h"

enum { TEXT_RELATIVE = DW_EH_PE_textrel | DW_EH_PE_udata4 };

/* The spans here are all parts of the image, which is ours to change. */
static void overwrite(struct span bytes, uint64_t offset, const void *value, size_t size) {
  const struct span part = span_part(bytes, offset, size);
  if (part.data != NULL)
    memcpy(pointer_at(address_of(part.data)), value, size);
}

static void place_symbols(const struct elf *elf) {
  const struct span entries = elf_static_symbols(elf).entries;
  Elf64_Sym symbol;
  Elf64_Shdr section;
  for (size_t i = 0; span_item(entries, i, &symbol, sizeof symbol); i++) {
    if (symbol.st_shndx >= SHN_LORESERVE || !elf_section(elf, symbol.st_shndx, &section))
      continue;
    symbol.st_value += section.sh_addr;
    overwrite(entries, i * sizeof symbol, &symbol, sizeof symbol);
  }
}

/* What is out of reach becomes 0, which a table reads as no pointer. */
static void relocate(const struct elf *elf, const Elf64_Shdr *section, struct span relocations) {
  const struct span contents = elf_section_bytes(elf, section);
  const struct span symbols = elf_static_symbols(elf).entries;
  Elf64_Rela entry;
  Elf64_Sym symbol;
  for (size_t i = 0; span_item(relocations, i, &entry, sizeof entry); i++) {
    if (!span_item(symbols, ELF64_R_SYM(entry.r_info), &symbol, sizeof symbol))
      continue;
    const struct data_relocation kind = data_relocation_of((uint32_t)ELF64_R_TYPE(entry.r_info));
    uint64_t value = symbol.st_value + (uint64_t)entry.r_addend;
    if (kind.is_pc_relative)
      value -= section->sh_addr + entry.r_offset;
    const uint64_t low = value & UINT32_MAX;
    if (kind.size == sizeof(uint32_t) &&
        value != (kind.is_pc_relative ? sign_extend(low, 32) : low))
      value = 0;
    overwrite(contents, entry.r_offset, &value, kind.size);
  }
}

/* Empty if the section has none. */
static struct span relocations_of(const struct elf *elf, size_t index) {
  Elf64_Shdr section;
  for (size_t i = 0; elf->header.e_type == ET_REL && elf_section(elf, i, &section); i++)
    if (section.sh_type == SHT_RELA && section.sh_info == index)
      return elf_section_bytes(elf, &section);
  return (struct span){0};
}

/* LuaJIT gives each function's start from .text, where the first is 0, and an FDE that starts at 0
   is one that a linker has discarded. So they become relative to themselves: the FDEs in one pass,
   and then their CIEs. Returns how many there are. */
static size_t convert_text_relative(struct span bytes, uint64_t to_text, bool converts_cies) {
  const struct dwarf_section section = {.begin = bytes.data, .end = bytes.data + bytes.size};
  size_t count = 0;
  struct record record;
  for (const uint8_t *at = section.begin; at != NULL; at = record.body.end) {
    const enum record_kind kind = dwarf_read_record(&section, at, &record);
    if (kind != RECORD_CIE && kind != RECORD_FDE)
      break;
    struct fde fde;
    if (kind != RECORD_FDE || dwarf_parse_fde(&section, at, &fde) != UNCOIL_OK ||
        fde.pointer_encoding != TEXT_RELATIVE || fde.initial_instructions.at[-1] != TEXT_RELATIVE)
      continue;
    count++;
    const uint64_t field = (uint64_t)(record.body.at - bytes.data);
    const uint32_t start = (uint32_t)(read_unsigned(&record.body, 4) + to_text - field);
    if (converts_cies)
      overwrite(bytes, (uint64_t)(fde.initial_instructions.at - 1 - bytes.data),
                &(uint8_t){DW_EH_PE_pcrel | DW_EH_PE_sdata4}, 1);
    else
      overwrite(bytes, field, &start, sizeof start);
  }
  return count;
}

static size_t find_index(const struct elf *elf, const char *name, Elf64_Shdr *section) {
  for (size_t i = 0; elf_section(elf, i, section); i++)
    if (strcmp(elf_section_name(elf, section), name) == 0)
      return i;
  return SHN_UNDEF;
}

/* Where its pointers are ours to write, it is put just before the code, so that they all reach. */
static void place_eh_frame(const struct elf *elf) {
  Elf64_Shdr frames, code;
  const size_t index = find_index(elf, ".eh_frame", &frames);
  size_t i = 0;
  while (elf_section(elf, i, &code) && !section_is_placed_code(&code))
    i++;
  if (index == SHN_UNDEF || !elf_section(elf, i, &code))
    return;
  const struct span bytes = elf_section_bytes(elf, &frames);
  if (bytes.size == 0)
    return;
  const struct span relocations = relocations_of(elf, index);
  const bool is_converted = convert_text_relative(bytes, bytes.size, false) != 0;
  if (is_converted)
    convert_text_relative(bytes, bytes.size, true);
  if (is_converted || relocations.size != 0 || frames.sh_addr == 0) {
    frames.sh_addr = code.sh_addr - bytes.size;
    overwrite(elf->sections, index * sizeof frames, &frames, sizeof frames);
  }
  relocate(elf, &frames, relocations);
}

bool image_place(uint8_t *image, size_t size) {
  struct elf elf;
  if (elf_parse((struct span){image, size}, &elf) != NULL)
    return false;
  memset(image + offsetof(Elf64_Ehdr, e_phnum), 0, sizeof elf.header.e_phnum);
  if (elf.header.e_type == ET_REL)
    place_symbols(&elf);
  place_eh_frame(&elf);
  Elf64_Shdr frames;
  const size_t index = find_index(&elf, ".debug_frame", &frames);
  if (index != SHN_UNDEF)
    relocate(&elf, &frames, relocations_of(&elf, index));
  return true;
}
