#include "unwind/tools/elf/object_symbols.h"

#include "unwind/tools/elf/object.h"
#include "unwind/tools/elf/plt_names.h"

const char *object_section_name(struct object *object, uint64_t address) {
  const struct elf *elf = &object->elf;
  if (elf->sections.size == 0 && object_debug_file(object) != NULL) {
    elf = &object->debug.elf;
    address -= object->debug.shift;
  }
  Elf64_Shdr section;
  return elf_section_at(elf, address, &section) ? elf_section_name(elf, &section) : NULL;
}

/* Labels without a type count only in code. Elsewhere they are the linker's: _edata, _end. Those
   that begin with a dollar tell a disassembler where the code is. */
static bool names_a_place(const struct elf *elf, const Elf64_Sym *symbol, const char *name) {
  if (name[0] == '\0' || symbol->st_shndx == SHN_UNDEF ||
      (symbol->st_shndx >= SHN_LORESERVE && symbol->st_shndx != SHN_XINDEX))
    return false;
  Elf64_Shdr section;
  const bool has_section = elf_section(elf, symbol->st_shndx, &section);
  if (has_section && (section.sh_flags & SHF_ALLOC) == 0)
    return false;
  const unsigned type = ELF64_ST_TYPE(symbol->st_info);
  return type == STT_FUNC || type == STT_GNU_IFUNC ||
         (type == STT_OBJECT && symbol->st_size != 0) ||
         (type == STT_NOTYPE && name[0] != '$' && has_section &&
          (section.sh_flags & SHF_EXECINSTR) != 0);
}

static const char *without_version(struct arena *arena, const char *name) {
  const size_t length = strcspn(name, "@");
  return name[length] == '\0' ? name : arena_copy_text(arena, name, length);
}

static bool add_symbols(struct object *object, const struct elf *elf, struct elf_symbols table,
                        uint64_t shift) {
  Elf64_Sym symbol;
  const char *text;
  for (size_t i = 0; elf_symbol(&table, i, &symbol, &text); i++)
    if (names_a_place(elf, &symbol, text) &&
        !symbol_list_add(&object->symbols, &object->arena, symbol.st_value + shift, symbol.st_size,
                         (struct symbol_name){without_version(&object->arena, text),
                                              ELF64_ST_BIND(symbol.st_info)}))
      return false;
  return true;
}

void object_load_symbols(struct object *object) {
  if (object->has_symbols)
    return;
  object->has_symbols = true;
  const struct elf *elf = &object->elf;
  /* A .symtab may have been stripped of only some symbols, so every table counts. */
  const struct elf *debug = object_debug_file(object);
  if (!add_symbols(object, elf, elf_dynamic_symbols(elf), 0) ||
      !add_symbols(object, elf, elf_static_symbols(elf), 0) ||
      (debug != NULL &&
       !add_symbols(object, debug, elf_static_symbols(debug), object->debug.shift)) ||
      !plt_add_names(elf, &object->symbols, &object->arena) || !ranges_sort(&object->symbols)) {
    object->symbols = (struct ranges){0};
    arena_add_line(&object->arena, &object->problems, "cannot read symbols: out of memory");
  }
}

/* Among aliases, the one that a programmer would have written: `read`, not `__GI___libc_read`. */
static bool is_better_name(const struct symbol_name *name, const struct symbol_name *other) {
  if ((name->binding == STB_LOCAL) != (other->binding == STB_LOCAL))
    return name->binding != STB_LOCAL;
  const size_t underscores = strspn(name->text, "_"), other_underscores = strspn(other->text, "_");
  if (underscores != other_underscores)
    return underscores < other_underscores;
  if (name->binding != other->binding)
    return name->binding == STB_GLOBAL;
  return strlen(name->text) < strlen(other->text);
}

/* `last` is the last of the aliases. Sized ones that end before `end` are not among them. */
static struct symbol best_alias(const struct ranges *symbols, const struct range *last,
                                uint64_t end) {
  const struct symbol_name *best = last->item;
  for (size_t i = (size_t)(last - symbols->at); i-- > 0 && symbols->at[i].start == last->start;)
    if (symbols->at[i].end >= end && !is_better_name(best, symbols->at[i].item))
      best = symbols->at[i].item;
  return (struct symbol){best->text, last->start};
}

/* Assembly often gives no size. Such a label runs to the next symbol, the end of its section, or
   the start of the next FDE. */
static bool find_label(struct object *object, uint64_t address, struct symbol *symbol) {
  const size_t rank = ranges_rank(&object->symbols, address);
  if (rank == 0)
    return false;
  const struct range *label = &object->symbols.at[rank - 1];
  if (label->reach > label->start)
    return false;
  const char *section = object_section_name(object, address);
  if (section == NULL || section != object_section_name(object, label->start))
    return false;
  struct fde fde;
  if (object_find_fde(object, address, &fde) == UNCOIL_OK
          ? fde.start > label->start
          : object_find_fde(object, label->start, &fde) == UNCOIL_OK)
    return false;
  *symbol = best_alias(&object->symbols, label, label->start);
  return true;
}

static bool find_symbol(struct object *object, uint64_t address, struct symbol *symbol) {
  const struct range *sized = ranges_find(&object->symbols, address);
  if (sized == NULL)
    return find_label(object, address, symbol);
  *symbol = best_alias(&object->symbols, sized, address + 1);
  return true;
}

bool object_find_symbol(struct object *object, uint64_t address, struct symbol *symbol) {
  object_load_symbols(object);
  if (find_symbol(object, address, symbol))
    return true;
  struct go_function function;
  if (go_find_function(&object->go, address, &function)) {
    *symbol = (struct symbol){function.name, function.start};
    return true;
  }
  /* A handler returns to the first byte of the signal trampoline, whose FDE begins a byte early so
     that the return address less one finds it. Its name should be found likewise. */
  struct fde fde;
  return object_find_fde(object, address, &fde) == UNCOIL_OK && fde.is_signal_frame &&
         fde.start == address && find_symbol(object, address + 1, symbol);
}
