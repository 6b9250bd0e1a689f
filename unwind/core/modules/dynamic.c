#include "unwind/core/modules/dynamic.h"

#include "unwind/core/base/text.h"

struct dynamic dynamic_of(const struct module *module) {
  const Elf64_Phdr *header = module_header(module, PT_DYNAMIC);
  return (struct dynamic){header == NULL ? NULL : pointer_at(module->bias + header->p_vaddr),
                          module->bias};
}

uint64_t dynamic_number(struct dynamic dynamic, int64_t tag) {
  for (const Elf64_Dyn *at = dynamic.items; at != NULL && at->d_tag != DT_NULL; at++)
    if (at->d_tag == tag)
      return at->d_un.d_val;
  return 0;
}

const void *dynamic_pointer(struct dynamic dynamic, int64_t tag) {
  const uint64_t value = dynamic_number(dynamic, tag);
  if (value == 0 || tag == DT_DEBUG)
    return pointer_at(value);
  /* Some loaders relocate these in place, unless the section is read-only as the vDSO's is. */
  return pointer_at((int64_t)value >= (int64_t)dynamic.bias ? value : value + dynamic.bias);
}

const char *dynamic_soname(struct dynamic dynamic) {
  const char *strings = dynamic_pointer(dynamic, DT_STRTAB);
  return strings == NULL ? "" : strings + dynamic_number(dynamic, DT_SONAME);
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

const Elf64_Sym *dynamic_symbol(struct dynamic dynamic, const char *name) {
  const struct symbols symbols = {dynamic_pointer(dynamic, DT_SYMTAB),
                                  dynamic_pointer(dynamic, DT_STRTAB)};
  if (symbols.table == NULL || symbols.strings == NULL)
    return NULL;
  const uint32_t *words = dynamic_pointer(dynamic, DT_GNU_HASH);
  if (words != NULL)
    return search_gnu_hash(words, symbols, name);
  /* Few files have only the older hash table, so it just serves to count the symbols. */
  words = dynamic_pointer(dynamic, DT_HASH);
  for (uint32_t index = 1; words != NULL && index < words[1]; index++)
    if (is_named(symbols, index, name))
      return &symbols.table[index];
  return NULL;
}
