#include "unwind/tools/elf/plt_names.h"

#include "unwind/arch/tools.h"
#include "unwind/core/base/text.h"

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
    if ((type == RELOCATION_JUMP_SLOT || type == RELOCATION_GLOBAL_DATA) &&
        elf_symbol(&symbols, ELF64_R_SYM(relocation.r_info), &symbol, &name) && name[0] != '\0' &&
        !ranges_add(slots, scratch, relocation.r_offset, relocation.r_offset + 1,
                    pointer_at(address_of(name))))
      return false;
  }
  return true;
}

static bool add_section(const struct elf *elf, const Elf64_Shdr *section,
                        const struct ranges *slots, struct ranges *symbols, struct arena *arena) {
  const struct span code = elf_section_bytes(elf, section);
  struct plt_stub stub;
  for (size_t at = 0; at < code.size; at += stub.size) {
    stub = plt_stub_at(code.data + at, code.size - at, section->sh_addr + at);
    const struct range *slot = ranges_find(slots, stub.slot);
    if (slot == NULL)
      continue;
    const struct symbol_name name = {arena_format(arena, "%s@plt", (const char *)slot->item),
                                     STB_GLOBAL};
    if (!symbol_list_add(symbols, arena, section->sh_addr + at, stub.size, name))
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
