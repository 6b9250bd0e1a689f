#include "unwind/tools/elf/elf_dynamic.h"

static struct span dynamic_entries(const struct elf *elf) {
  Elf64_Phdr segment;
  return elf_find_segment(elf, PT_DYNAMIC, &segment) ? elf_segment_bytes(elf, &segment)
                                                     : (struct span){0};
}

bool elf_dynamic(const struct elf *elf, size_t index, Elf64_Dyn *entry) {
  return span_item(dynamic_entries(elf), index, entry, sizeof *entry) && entry->d_tag != DT_NULL;
}

bool elf_find_dynamic(const struct elf *elf, int64_t tag, uint64_t *value) {
  const struct span entries = dynamic_entries(elf);
  Elf64_Dyn entry;
  for (size_t i = 0; span_item(entries, i, &entry, sizeof entry) && entry.d_tag != DT_NULL; i++) {
    if (entry.d_tag == tag) {
      *value = entry.d_un.d_val;
      return true;
    }
  }
  return false;
}

struct span elf_dynamic_bytes(const struct elf *elf, int64_t tag) {
  uint64_t address;
  if (!elf_find_dynamic(elf, tag, &address))
    return (struct span){0};
  /* The loader relocates some entries of some modules, and none of the vDSO's. */
  const struct span bytes = elf_bytes_at(elf, address - elf->relocated_by);
  return bytes.data != NULL ? bytes : elf_bytes_at(elf, address);
}

static struct span dynamic_strings(const struct elf *elf) {
  uint64_t size = 0;
  elf_find_dynamic(elf, DT_STRSZ, &size);
  return span_up_to(elf_dynamic_bytes(elf, DT_STRTAB), 0, size);
}

const char *elf_dynamic_string(const struct elf *elf, uint64_t offset) {
  return span_string(dynamic_strings(elf), offset);
}

static struct elf_symbols symbols_of_section(const struct elf *elf, uint32_t type) {
  Elf64_Shdr section, names;
  for (size_t i = 0; elf_section(elf, i, &section); i++)
    if (section.sh_type == type && elf_section(elf, section.sh_link, &names))
      return (struct elf_symbols){elf_section_bytes(elf, &section), elf_section_bytes(elf, &names)};
  return (struct elf_symbols){0};
}

struct elf_symbols elf_static_symbols(const struct elf *elf) {
  return symbols_of_section(elf, SHT_SYMTAB);
}

/* No entry gives the number of symbols, but the last one ends the last chain of the hash table. */
static uint64_t count_by_gnu_hash(struct span table) {
  struct {
    uint32_t bucket_count, first_hashed, bloom_words, bloom_shift;
  } header;
  if (!span_read(table, 0, &header, sizeof header))
    return 0;
  const uint64_t buckets_at = sizeof header + header.bloom_words * sizeof(uint64_t);
  const struct span buckets = span_part(table, buckets_at, header.bucket_count * sizeof(uint32_t));
  const struct span chains = span_up_to(table, buckets_at + buckets.size, UINT64_MAX);
  uint64_t last = 0;
  uint32_t word;
  for (size_t i = 0; span_item(buckets, i, &word, sizeof word); i++)
    last = word > last ? word : last;
  if (last < header.first_hashed)
    return header.first_hashed;
  while (span_item(chains, last - header.first_hashed, &word, sizeof word) && (word & 1) == 0)
    last++;
  return last + 1;
}

struct elf_symbols elf_dynamic_symbols(const struct elf *elf) {
  const struct elf_symbols symbols = symbols_of_section(elf, SHT_DYNSYM);
  if (symbols.entries.data != NULL)
    return symbols;
  uint32_t chain_count;
  const uint64_t count =
      span_item(elf_dynamic_bytes(elf, DT_HASH), 1, &chain_count, sizeof chain_count)
          ? chain_count
          : count_by_gnu_hash(elf_dynamic_bytes(elf, DT_GNU_HASH));
  return (struct elf_symbols){
      span_up_to(elf_dynamic_bytes(elf, DT_SYMTAB), 0, count * sizeof(Elf64_Sym)),
      dynamic_strings(elf)};
}

bool elf_symbol(const struct elf_symbols *symbols, size_t index, Elf64_Sym *symbol,
                const char **name) {
  if (!span_item(symbols->entries, index, symbol, sizeof *symbol))
    return false;
  *name = span_string(symbols->names, symbol->st_name);
  if (*name == NULL)
    *name = "";
  return true;
}

bool elf_find_symbol(const struct elf_symbols *symbols, const char *name, Elf64_Sym *symbol) {
  const char *candidate;
  for (size_t i = 0; elf_symbol(symbols, i, symbol, &candidate); i++)
    if (symbol->st_shndx != SHN_UNDEF && strcmp(candidate, name) == 0)
      return true;
  return false;
}
