#include "unwind/tools/cli/run/stand_in.h"

#include "unwind/core/base/text.h"
#include "unwind/tools/elf/linkage.h"

static bool exports_with_version(const struct elf *elf, const char *name, const char *version) {
  const struct elf_symbols symbols = elf_dynamic_symbols(elf);
  Elf64_Sym symbol;
  const char *candidate;
  struct version its;
  for (size_t i = 0; elf_symbol(&symbols, i, &symbol, &candidate); i++)
    if (symbol.st_shndx != SHN_UNDEF && strcmp(candidate, name) == 0 &&
        linkage_symbol_version(elf, i, &its) && strcmp(its.name, version) == 0)
      return true;
  return false;
}

bool libgcc_is_newer(const struct elf *libgcc, const struct elf *drop_in) {
  const struct elf_symbols symbols = elf_dynamic_symbols(libgcc);
  Elf64_Sym symbol;
  const char *name;
  struct version version;
  for (size_t i = 0; elf_symbol(&symbols, i, &symbol, &name); i++) {
    /* Some linkers give each version an absolute symbol of its own, and some do not. */
    if (symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS &&
        linkage_symbol_version(libgcc, i, &version) && text_after(version.name, "GCC_") != NULL &&
        !exports_with_version(drop_in, name, version.name))
      return true;
  }
  return false;
}

static bool has_other_source(const struct libraries *libraries, const struct library *real,
                             const char *name) {
  for (const struct library *at = libraries->at; at < libraries->at + libraries->count; at++)
    if (at != real && linkage_exports(&at->object->elf, name))
      return true;
  return false;
}

/* libunwind-x86_64.so.8, libunwind-ptrace.so.0 and their like share the real one's private data. */
static const struct library *remote_part(const struct libraries *libraries) {
  for (const struct library *at = libraries->at + 1; at < libraries->at + libraries->count; at++)
    if (text_after(at->soname != NULL ? at->soname : at->name, "libunwind-") != NULL)
      return at;
  return NULL;
}

bool libraries_need_libunwind(const struct libraries *libraries) {
  const char *name;
  for (const struct library *at = libraries->at; at < libraries->at + libraries->count; at++)
    for (size_t position = 0; (name = linkage_next_needed(&at->object->elf, &position)) != NULL;)
      if (strcmp(name, LIBUNWIND_NAME) == 0)
        return true;
  return false;
}

/* Without the real library to ask, its names are known by their prefixes. */
static bool is_libunwind_name(const struct elf_symbols *real_exports, const char *name) {
  return real_exports->entries.size != 0
             ? elf_find_symbol(real_exports, name, &(Elf64_Sym){0})
             : text_after(name, "_U") != NULL || text_after(name, "unw_") != NULL;
}

const char *why_libunwind_must_stay(struct arena *arena, const struct libraries *libraries,
                                    const struct elf *ours, const struct elf *unwinder) {
  const struct library *remote = remote_part(libraries);
  if (remote != NULL)
    return arena_format(arena, "it loads %s, which needs the real one", remote->name);
  const struct library *real = libraries_named(libraries, LIBUNWIND_NAME);
  const struct elf_symbols exports =
      real != NULL ? elf_dynamic_symbols(&real->object->elf) : (struct elf_symbols){0};
  for (const struct library *user = libraries->at; user < libraries->at + libraries->count;
       user++) {
    const struct elf_symbols symbols = elf_dynamic_symbols(&user->object->elf);
    Elf64_Sym symbol;
    const char *name;
    for (size_t i = 0; user != real && elf_symbol(&symbols, i, &symbol, &name); i++) {
      /* A program's own copy of a variable is a definition, and still needs the original. */
      const bool is_copy = user == libraries->at && ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT;
      if ((symbol.st_shndx == SHN_UNDEF || is_copy) && is_libunwind_name(&exports, name) &&
          !linkage_exports(ours, name) && !linkage_exports(unwinder, name) &&
          (is_copy || !has_other_source(libraries, real, name)))
        return arena_format(arena, "%s uses %s, which uncoil's lacks", user->name, name);
    }
  }
  return NULL;
}
