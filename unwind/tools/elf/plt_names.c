#include "unwind/tools/elf/plt_names.h"

#include "unwind/core/base/text.h"

enum { USUAL_STUB_BYTES = 16, SHORT_STUB_BYTES = 8 };

/* Each slot's item is its function's name. */
static bool add_slots(const struct elf *elf, struct ranges *slots, struct arena *scratch,
                      int64_t tag, int64_t size_tag) {
  uint64_t size = 0;
  elf_find_dynamic(elf, size_tag, &size);
  const struct span table = span_up_to(elf_dynamic_bytes(elf, tag), 0, size);
  const struct elf_symbols symbols = elf_dynamic_symbols(elf);
  Elf64_Rela relocation;
  for (size_t i = 0; span_item(table, i, &relocation, sizeof relocation); i++) {
    const uint64_t type = ELF64_R_TYPE(relocation.r_info);
    Elf64_Sym symbol;
    const char *name;
    if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
        elf_symbol(&symbols, ELF64_R_SYM(relocation.r_info), &symbol, &name) && name[0] != '\0' &&
        !ranges_add(slots, scratch, relocation.r_offset, relocation.r_offset + 1,
                    pointer_at(address_of(name))))
      return false;
  }
  return true;
}

/* Linkers differ in what comes before the jump: endbr64, a prefix, a move. */
static const char *target_of(struct span stub, uint64_t address, const struct ranges *slots) {
  struct __attribute__((packed)) {
    uint8_t opcode[2];
    int32_t displacement;
  } jump;
  for (size_t at = 0; span_read(stub, at, &jump, sizeof jump); at++) {
    if (jump.opcode[0] != 0xff || jump.opcode[1] != 0x25) /* jmp *slot(%rip) */
      continue;
    const struct range *slot =
        ranges_find(slots, address + at + sizeof jump + (uint64_t)(int64_t)jump.displacement);
    if (slot != NULL)
      return slot->item;
  }
  return NULL;
}

static bool add_section(const struct elf *elf, const Elf64_Shdr *section,
                        const struct ranges *slots, struct ranges *symbols, struct arena *arena) {
  const struct span code = elf_section_bytes(elf, section);
  const size_t size = section->sh_entsize == SHORT_STUB_BYTES ? SHORT_STUB_BYTES : USUAL_STUB_BYTES;
  for (size_t at = 0; at < code.size; at += size) {
    const char *name = target_of(span_part(code, at, size), section->sh_addr + at, slots);
    if (name != NULL &&
        !symbol_list_add(symbols, arena, section->sh_addr + at, size,
                         (struct symbol_name){arena_format(arena, "%s@plt", name), STB_GLOBAL}))
      return false;
  }
  return true;
}

bool plt_add_names(const struct elf *elf, struct ranges *symbols, struct arena *arena) {
  struct arena scratch = {0};
  struct ranges slots = {0};
  bool has_memory = add_slots(elf, &slots, &scratch, DT_JMPREL, DT_PLTRELSZ) &&
                    add_slots(elf, &slots, &scratch, DT_RELA, DT_RELASZ) && ranges_sort(&slots);
  Elf64_Shdr section;
  for (size_t i = 0; has_memory && elf_section(elf, i, &section); i++)
    if (text_after(elf_section_name(elf, &section), ".plt") != NULL)
      has_memory = add_section(elf, &section, &slots, symbols, arena);
  arena_release(&scratch);
  return has_memory;
}
