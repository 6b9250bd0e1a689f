/* Versions are as in the LSB's "Symbol Versioning". Each chain's offsets only grow, so it ends. */
#include "unwind/tools/elf/linkage.h"

#include "unwind/arch/tools.h"
#include "unwind/tools/elf/newer_numbers.h"

enum { VERSION_NUMBER_MASK = 0x7fff };

const char *linkage_string(const struct elf *elf, int64_t tag) {
  uint64_t offset;
  return elf_find_dynamic(elf, tag, &offset) ? elf_dynamic_string(elf, offset) : NULL;
}

const char *linkage_next_needed(const struct elf *elf, size_t *position) {
  for (Elf64_Dyn entry; elf_dynamic(elf, *position, &entry);) {
    ++*position;
    const char *name = entry.d_tag == DT_NEEDED ? elf_dynamic_string(elf, entry.d_un.d_val) : NULL;
    if (name != NULL && name[0] != '\0')
      return name;
  }
  return NULL;
}

const char *linkage_interpreter(const struct elf *elf) {
  Elf64_Phdr segment;
  return elf_find_segment(elf, PT_INTERP, &segment)
             ? span_string(elf_segment_bytes(elf, &segment), 0)
             : NULL;
}

bool linkage_is_static(const struct elf *elf) {
  uint64_t flags = 0;
  elf_find_dynamic(elf, DT_FLAGS_1, &flags);
  const bool is_program = elf->header.e_type == ET_EXEC || (flags & DF_1_PIE) != 0;
  return is_program && linkage_interpreter(elf) == NULL;
}

bool linkage_is_library(const struct elf *elf) {
  return !linkage_is_static(elf) &&
         (linkage_interpreter(elf) == NULL || linkage_string(elf, DT_SONAME) != NULL);
}

static bool next_need(const struct elf *elf, struct versions *at, struct version *version) {
  const struct span table = elf_dynamic_bytes(elf, DT_VERNEED);
  while (at->needs_left == 0) {
    Elf64_Verneed library;
    if (at->has_no_more_libraries ||
        !span_read(table, at->library_offset, &library, sizeof library))
      return false;
    at->library = elf_dynamic_string(elf, library.vn_file);
    at->needs_left = library.vn_cnt;
    at->need_offset = at->library_offset + library.vn_aux;
    at->library_offset += library.vn_next;
    at->has_no_more_libraries = library.vn_next == 0;
  }
  Elf64_Vernaux need;
  if (at->library == NULL || !span_read(table, at->need_offset, &need, sizeof need))
    return false;
  at->need_offset += need.vna_next;
  at->needs_left = need.vna_next == 0 ? 0 : (uint16_t)(at->needs_left - 1);
  *version = (struct version){elf_dynamic_string(elf, need.vna_name), at->library, need.vna_other,
                              (need.vna_flags & VER_FLG_WEAK) != 0};
  return version->name != NULL;
}

static bool next_definition(const struct elf *elf, struct versions *at, struct version *version) {
  const struct span table = elf_dynamic_bytes(elf, DT_VERDEF);
  Elf64_Verdef definition;
  Elf64_Verdaux name;
  if (at->has_no_more_definitions ||
      !span_read(table, at->definition_offset, &definition, sizeof definition) ||
      !span_read(table, at->definition_offset + definition.vd_aux, &name, sizeof name))
    return false;
  at->definition_offset += definition.vd_next;
  at->has_no_more_definitions = definition.vd_next == 0;
  *version =
      (struct version){.name = elf_dynamic_string(elf, name.vda_name), .number = definition.vd_ndx};
  return version->name != NULL;
}

bool linkage_next_version(const struct elf *elf, struct versions *at, struct version *version) {
  return next_need(elf, at, version) || next_definition(elf, at, version);
}

bool linkage_defines_version(const struct elf *elf, const char *name) {
  struct version version;
  for (struct versions at = {0}; next_definition(elf, &at, &version);)
    if (strcmp(version.name, name) == 0)
      return true;
  return false;
}

bool linkage_symbol_version(const struct elf *elf, size_t symbol, struct version *version) {
  Elf64_Versym number;
  if (!span_item(elf_dynamic_bytes(elf, DT_VERSYM), symbol, &number, sizeof number) ||
      (number & VERSION_NUMBER_MASK) <= VER_NDX_GLOBAL)
    return false;
  for (struct versions at = {0}; linkage_next_version(elf, &at, version);)
    if (((version->number ^ number) & VERSION_NUMBER_MASK) == 0)
      return true;
  return false;
}

bool linkage_imports(const struct elf *elf, const char *name, size_t *symbol) {
  const struct elf_symbols symbols = elf_dynamic_symbols(elf);
  Elf64_Sym entry;
  const char *candidate;
  for (size_t i = 0; elf_symbol(&symbols, i, &entry, &candidate); i++) {
    if (entry.st_shndx == SHN_UNDEF && strcmp(candidate, name) == 0) {
      if (symbol != NULL)
        *symbol = i;
      return true;
    }
  }
  return false;
}

bool linkage_exports(const struct elf *elf, const char *name) {
  const struct elf_symbols symbols = elf_dynamic_symbols(elf);
  return elf_find_symbol(&symbols, name, &(Elf64_Sym){0});
}

struct referent linkage_function_at(const struct elf *elf, uint64_t address) {
  const struct elf_symbols symbols = elf_dynamic_symbols(elf);
  Elf64_Sym symbol;
  const char *name;
  for (size_t i = 0; address != 0 && elf_symbol(&symbols, i, &symbol, &name); i++)
    if (symbol.st_shndx == SHN_UNDEF && symbol.st_value == address)
      return (struct referent){.name = name};
  return (struct referent){.address = address};
}

static bool find_relocation(const struct elf *elf, uint64_t slot, Elf64_Rela *relocation) {
  uint64_t size = 0;
  elf_find_dynamic(elf, DT_RELASZ, &size);
  const struct span table = span_up_to(elf_dynamic_bytes(elf, DT_RELA), 0, size);
  for (size_t i = 0; span_item(table, i, relocation, sizeof *relocation); i++)
    if (relocation->r_offset == slot)
      return true;
  return false;
}

struct referent linkage_pointer_at(const struct elf *elf, uint64_t slot) {
  Elf64_Rela relocation;
  if (!find_relocation(elf, slot, &relocation)) {
    uint64_t stored = 0; /* Final, or the addend of a packed relative relocation. */
    span_read(elf_bytes_at(elf, slot), 0, &stored, sizeof stored);
    return linkage_function_at(elf, stored);
  }
  if (ELF64_R_TYPE(relocation.r_info) == RELOCATION_RELATIVE)
    return (struct referent){.address = (uint64_t)relocation.r_addend};
  const struct elf_symbols symbols = elf_dynamic_symbols(elf);
  Elf64_Sym symbol;
  const char *name;
  if (!elf_symbol(&symbols, ELF64_R_SYM(relocation.r_info), &symbol, &name) || name[0] == '\0')
    return (struct referent){0};
  return (struct referent){name, symbol.st_shndx == SHN_UNDEF ? 0 : symbol.st_value};
}
