#include "unwind/core/modules/dynamic.h"

#include "unwind/core/base/text.h"

struct dynamic dynamic_of(const struct module *module) {
  const Elf64_Phdr *header = module_header(module, PT_DYNAMIC);
  return (struct dynamic){header == NULL ? NULL : pointer_at(module->bias + header->p_vaddr),
                          module->bias};
}

static const Elf64_Dyn *find_entry(struct dynamic dynamic, int64_t tag) {
  for (const Elf64_Dyn *entry = dynamic.entries; entry != NULL && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag)
      return entry;
  return NULL;
}

const void *dynamic_pointer(struct dynamic dynamic, int64_t tag) {
  const Elf64_Dyn *entry = find_entry(dynamic, tag);
  if (entry == NULL)
    return NULL;
  const uint64_t value = entry->d_un.d_ptr;
  if (tag == DT_DEBUG)
    return pointer_at(value);
  /* Some loaders relocate these in place, unless the section is read-only as the vDSO's is. */
  return pointer_at((int64_t)value >= (int64_t)dynamic.bias ? value : value + dynamic.bias);
}

const char *dynamic_soname(struct dynamic dynamic) {
  const Elf64_Dyn *entry = find_entry(dynamic, DT_SONAME);
  const char *strings = dynamic_pointer(dynamic, DT_STRTAB);
  return entry == NULL || strings == NULL ? "" : strings + entry->d_un.d_val;
}

struct symbols {
  const Elf64_Sym *table;
  const char *strings;
};

static bool is_named(struct symbols symbols, uint32_t index, const char *name) {
  return text_equal(symbols.strings + symbols.table[index].st_name, name);
}

static const Elf64_Sym *search_gnu_hash(const uint32_t *words, struct symbols symbols,
                                        const char *name) {
  const uint32_t bucket_count = words[0];
  const uint32_t first_hashed = words[1];
  const uint32_t *buckets = words + 4 + 2 * (size_t)words[2];
  const uint32_t *chain = buckets + bucket_count;
  uint32_t hash = 5381;
  for (const char *at = name; *at != '\0'; at++)
    hash = hash * 33 + (uint8_t)*at;
  uint32_t index = bucket_count == 0 ? 0 : buckets[hash % bucket_count];
  for (; index != 0; index = (chain[index - first_hashed] & 1) != 0 ? 0 : index + 1)
    if ((chain[index - first_hashed] | 1) == (hash | 1) && is_named(symbols, index, name))
      return &symbols.table[index];
  return NULL;
}

static const Elf64_Sym *search_sysv_hash(const uint32_t *words, struct symbols symbols,
                                         const char *name) {
  const uint32_t bucket_count = words[0];
  const uint32_t *buckets = words + 2;
  const uint32_t *chain = buckets + bucket_count;
  uint32_t hash = 0;
  for (const char *at = name; *at != '\0'; at++) {
    hash = (hash << 4) + (uint8_t)*at;
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  uint32_t index = bucket_count == 0 ? 0 : buckets[hash % bucket_count];
  for (; index != 0; index = chain[index])
    if (is_named(symbols, index, name))
      return &symbols.table[index];
  return NULL;
}

const Elf64_Sym *dynamic_symbol(struct dynamic dynamic, const char *name) {
  const struct symbols symbols = {dynamic_pointer(dynamic, DT_SYMTAB),
                                  dynamic_pointer(dynamic, DT_STRTAB)};
  if (symbols.table == NULL || symbols.strings == NULL)
    return NULL;
  const uint32_t *words = dynamic_pointer(dynamic, DT_GNU_HASH);
  if (words != NULL)
    return search_gnu_hash(words, symbols, name);
  words = dynamic_pointer(dynamic, DT_HASH);
  return words == NULL ? NULL : search_sysv_hash(words, symbols, name);
}

/* GNU's hash table leaves out the imports that have no value. They come before all that it has. */
bool dynamic_imports(struct dynamic dynamic, const char *name) {
  const Elf64_Sym *symbol = dynamic_symbol(dynamic, name);
  if (symbol != NULL)
    return symbol->st_shndx == SHN_UNDEF;
  const struct symbols symbols = {dynamic_pointer(dynamic, DT_SYMTAB),
                                  dynamic_pointer(dynamic, DT_STRTAB)};
  const uint32_t *words = dynamic_pointer(dynamic, DT_GNU_HASH);
  if (symbols.table == NULL || symbols.strings == NULL || words == NULL)
    return false;
  for (uint32_t index = 1; index < words[1]; index++)
    if (symbols.table[index].st_shndx == SHN_UNDEF && is_named(symbols, index, name))
      return true;
  return false;
}
