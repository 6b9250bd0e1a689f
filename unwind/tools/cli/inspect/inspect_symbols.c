/* uncoil inspect FILE: the unwinder that a file has in it, and the unwinder symbols that it names. */
#include <stdlib.h>

#include "unwind/core/base/text.h"
#include "unwind/core/modules/uncoil_note.h"
#include "unwind/tools/cli/inspect/inspect_command.h"

struct names {
  const char **at;
  size_t count;
};

static bool is_unwinder_symbol(const char *name) {
  static const char *const prefixes[] = {"_Unwind_",           "_SUNW_Unwind_",
                                         "__register_frame",   "__deregister_frame",
                                         "__gcc_personality_", "uncoil_"};
  /* A dot marks a part that the compiler has split off. */
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (text_after(name, prefixes[i]) != NULL)
      return strpbrk(name, ".@") == NULL;
  return false;
}

static void add_name(struct object *object, struct names *names, const char *name) {
  const char **grown = arena_grow(&object->arena, names->at, names->count, sizeof *grown);
  if (grown == NULL) {
    arena_add_line(&object->arena, &object->problems, "cannot list symbols: out of memory");
    return;
  }
  names->at = grown;
  names->at[names->count++] = name;
}

static int compare_names(const void *left, const void *right) {
  return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void print_names(const char *label, struct names names, bool lists_all) {
  enum { FEW = 16 };
  if (names.count == 0)
    return;
  if (names.count > FEW && !lists_all) {
    print_field(label, "%zu unwinder symbols, which --symbols lists", names.count);
    return;
  }
  qsort(names.at, names.count, sizeof *names.at, compare_names);
  for (size_t i = 0; i < names.count; i++)
    print_field(i == 0 ? label : "", "%s", names.at[i]);
}

static struct names dynamic_names(struct object *object, bool wants_imports) {
  const struct elf_symbols symbols = elf_dynamic_symbols(&object->elf);
  struct names names = {0};
  Elf64_Sym symbol;
  const char *name;
  for (size_t i = 0; elf_symbol(&symbols, i, &symbol, &name); i++) {
    if ((symbol.st_shndx == SHN_UNDEF) != wants_imports || !is_unwinder_symbol(name))
      continue;
    struct version version;
    if (linkage_symbol_version(&object->elf, i, &version))
      name = version.library == NULL ? arena_format(&object->arena, "%s@%s", name, version.name)
                                     : arena_format(&object->arena, "%s@%s from %s", name,
                                                    version.name, version.library);
    add_name(object, &names, name);
  }
  return names;
}

static struct names private_names(struct object *object) {
  const struct elf *debug = object_debug_file(object);
  const struct elf_symbols symbols = elf_static_symbols(debug != NULL ? debug : &object->elf);
  struct names names = {0};
  Elf64_Sym symbol;
  const char *name;
  for (size_t i = 0; elf_symbol(&symbols, i, &symbol, &name); i++)
    if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
        is_unwinder_symbol(name) && !linkage_exports(&object->elf, name))
      add_name(object, &names, name);
  return names;
}

static const char *unwinder_text(const struct library *file) {
  struct object *object = file->object;
  const bool is_linked = anchor_address(&object->elf) != 0;
  switch (file->carried) {
  case UNWINDER_UNCOIL:
    if (!is_linked)
      return "uncoil, in this file";
    return elf_find_note(&object->elf, NOTE_NAME, NOTE_GCC_CFA, &(struct elf_note){0})
               ? "uncoil, linked in from its libgcc_eh.a or libunwind.a"
               : "uncoil, linked in from libuncoil.a";
  case UNWINDER_LIBGCC:
    return file->offers_unwinder ? "libgcc's, in this file"
                                 : "a private copy of libgcc's (-static or -static-libgcc)";
  case UNWINDER_OTHER:
    return file->offers_unwinder ? "a libunwind, in this file" : "a private copy of a libunwind";
  case UNWINDER_NONE:
    break;
  }
  if (!is_linked)
    return dynamic_names(object, true).count != 0
               ? "the process's, which 'uncoil run' replaces"
               : "none: it imports and carries no unwinder symbols";
  if (file->provider != NULL && file->provider->carried != UNWINDER_UNCOIL)
    return arena_format(&object->arena, "that of %s, which is linked ahead of -luncoil",
                        file->provider->object->path);
  return "uncoil, from libuncoil.so";
}

void print_unwinder(const struct libraries *libraries) {
  print_field("unwinder", "%s", unwinder_text(&libraries->at[0]));
}

void print_unwinder_symbols(struct object *object, bool lists_all) {
  print_names("imports", dynamic_names(object, true), lists_all);
  print_names("exports", dynamic_names(object, false), lists_all);
  print_names("private", private_names(object), lists_all);
}
