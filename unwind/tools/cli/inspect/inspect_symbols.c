/* uncoil inspect FILE: the unwinder that a file has in it, and the unwinder symbols that it names. */
#include <stdlib.h>

#include "unwind/core/base/text.h"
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

static void print_names(const char *label, struct names names) {
  if (names.count == 0)
    return;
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

static const char *unwinder_text(struct object *object, bool imports, bool exports) {
  const bool is_linked = anchor_address(&object->elf) != 0;
  switch (carried_unwinder(object)) {
  case UNWINDER_UNCOIL:
    return is_linked ? "uncoil, linked in from libuncoil.a" : "uncoil, in this file";
  case UNWINDER_LIBGCC:
    return exports ? "libgcc's, in this file"
                   : "a private copy of libgcc's (-static or -static-libgcc)";
  case UNWINDER_OTHER:
    return exports ? "a libunwind, in this file" : "a private copy of a libunwind";
  case UNWINDER_NONE:
    break;
  }
  return is_linked ? "uncoil, from libuncoil.so"
         : imports ? "the process's, which 'uncoil run' replaces"
                   : "none: it imports and carries no unwinder symbols";
}

/* A library that the file names ahead of libuncoil, and that exports another unwinder; or null. */
static const struct library *rival_of_linked(const struct libraries *libraries) {
  const struct elf *elf = &libraries->at[0].object->elf;
  const char *name;
  for (size_t position = 0; (name = linkage_next_needed(elf, &position)) != NULL &&
                            !text_names_file("libuncoil.so", name);) {
    const struct library *library = libraries_named(libraries, name);
    if (library != NULL && exports_unwinder(&library->object->elf))
      return carried_unwinder(library->object) != UNWINDER_UNCOIL ? library : NULL;
  }
  return NULL;
}

/* Linking with uncoil is not always enough: the loader has the last word. */
static void print_unwinder(const struct libraries *libraries, bool imports, bool exports) {
  struct object *object = libraries->at[0].object;
  const struct elf *elf = &object->elf;
  const bool is_linked = anchor_address(elf) != 0;
  const bool is_carried = carried_unwinder(object) != UNWINDER_NONE;
  const struct library *rival = is_linked && !is_carried ? rival_of_linked(libraries) : NULL;
  if (rival != NULL) {
    print_field("unwinder", "that of %s, which is linked ahead of -luncoil", rival->object->path);
    return;
  }
  print_field("unwinder", "%s", unwinder_text(object, imports, exports));
  if (!is_linked)
    return;
  if (is_carried && !exports_unwinder(elf)) {
    if (linkage_imports(elf, "__gxx_personality_v0", NULL))
      print_field("",
                  "but the shared C++ runtime throws with the process's: add -static-libstdc++");
  } else if (linkage_is_library(elf)) {
    print_field("", "unless the program that loads this library has another unwinder already");
  }
}

void print_unwinder_symbols(const struct libraries *libraries) {
  struct object *object = libraries->at[0].object;
  const struct names imports = dynamic_names(object, true), exports = dynamic_names(object, false);
  print_unwinder(libraries, imports.count != 0, exports.count != 0);
  print_names("imports", imports);
  print_names("exports", exports);
  print_names("private", private_names(object));
}
