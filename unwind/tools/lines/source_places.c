#include "unwind/tools/lines/source_places.h"

#include <dwarf.h>
#include <stdlib.h>

enum { MAX_NESTING = 512, MAX_REFERENCES = 16 };

static bool number_of(Dwarf_Die *entry, unsigned name, uint64_t *number) {
  Dwarf_Attribute attribute;
  return libdw.dwarf_formudata(libdw.dwarf_attr(entry, name, &attribute), number) == 0;
}

/* Moves to the entry that this one is an instance or the definition of. */
static bool follow_origin(Dwarf_Die *entry) {
  Dwarf_Attribute attribute;
  if (libdw.dwarf_attr(entry, DW_AT_abstract_origin, &attribute) == NULL &&
      libdw.dwarf_attr(entry, DW_AT_specification, &attribute) == NULL)
    return false;
  /* libdw 0.188 looks for the first form in the wrong file. The two mean the same. */
  if (attribute.form == DW_FORM_ref_sup4)
    attribute.form = DW_FORM_GNU_ref_alt;
  Dwarf_Die origin;
  if (libdw.dwarf_formref_die(&attribute, &origin) == NULL)
    return false;
  *entry = origin;
  return true;
}

static const char *text_of(const Dwarf_Die *entry, unsigned name) {
  Dwarf_Die at = *entry;
  Dwarf_Attribute attribute;
  for (int i = 0; libdw.dwarf_attr(&at, name, &attribute) == NULL; i++)
    if (i == MAX_REFERENCES || !follow_origin(&at))
      return NULL;
  return libdw.dwarf_formstring(&attribute);
}

static bool qualifies_names(int tag) {
  return tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
         tag == DW_TAG_union_type || tag == DW_TAG_module;
}

static bool is_block(int tag) {
  return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* An entry that is a function or may hold one. */
struct scope {
  Dwarf_Die entry;
  const struct scope *parent; /* Null at the top of its unit. */
};

/* False at the scope that ends the qualifiers. */
static bool add_qualifier(const char **name, Dwarf_Die scope, struct arena *arena) {
  const int tag = libdw.dwarf_tag(&scope);
  const char *text = qualifies_names(tag) ? text_of(&scope, DW_AT_name) : NULL;
  if (text == NULL && tag != DW_TAG_namespace)
    return false;
  *name = arena_format(arena, "%s::%s", text != NULL ? text : "(anonymous namespace)", *name);
  return true;
}

/* GCC records no mangled name for a function that other files cannot call. */
static const char *function_name(const struct compilation_unit *unit, Dwarf_Die entry,
                                 struct arena *arena) {
  const char *name = text_of(&entry, DW_AT_linkage_name);
  if (name != NULL || (name = text_of(&entry, DW_AT_MIPS_linkage_name)) != NULL ||
      (name = text_of(&entry, DW_AT_name)) == NULL)
    return name;
  for (int i = 0; i < MAX_REFERENCES && follow_origin(&entry); i++)
    continue;
  const struct range *known = ranges_find(&unit->scopes, address_of(entry.addr));
  if (known != NULL) {
    const struct scope *scope = ((const struct scope *)known->item)->parent;
    while (scope != NULL && add_qualifier(&name, scope->entry, arena))
      scope = scope->parent;
    return name;
  }
  /* It is in another unit. This call reads that from its start. */
  Dwarf_Die *scopes = NULL;
  const int count = libdw.dwarf_getscopes_die(&entry, &scopes);
  for (int i = 1; i < count && add_qualifier(&name, scopes[i], arena); i++)
    continue;
  if (count > 0)
    free(scopes);
  return name;
}

static const char *full_path(struct compilation_unit *unit, const char *file, struct arena *arena) {
  const char *directory = text_of(&unit->root, DW_AT_comp_dir);
  return file != NULL && file[0] != '/' && directory != NULL && directory[0] == '/'
             ? arena_format(arena, "%s/%s", directory, file)
             : file;
}

void add_code_ranges(struct ranges *ranges, struct arena *arena, const struct elf *elf,
                     const struct packed_unit *packed, Dwarf_Die *entry, void *item) {
  uint64_t base, start, end;
  Elf64_Shdr section;
  for (ptrdiff_t at = 0; (at = entry_ranges(packed, entry, at, &base, &start, &end)) > 0;)
    if (start < end && elf_section_at(elf, start, &section) &&
        (section.sh_flags & SHF_EXECINSTR) != 0)
      ranges_add(ranges, arena, start, end, item);
}

/* A function may be defined inside another, as a lambda's is, and yet lie outside its code. */
static void index_functions(struct compilation_unit *unit, const struct elf *elf,
                            struct scope *parent, int depth, struct arena *arena) {
  Dwarf_Die entry;
  if (depth == MAX_NESTING ||
      libdw.dwarf_child(parent != NULL ? &parent->entry : &unit->contents, &entry) != 0)
    return;
  do {
    const int tag = libdw.dwarf_tag(&entry);
    struct scope *scope = tag == DW_TAG_subprogram || qualifies_names(tag) || is_block(tag)
                              ? arena_allocate(arena, 1, sizeof *scope)
                              : NULL;
    if (scope == NULL)
      continue;
    *scope = (struct scope){entry, parent};
    if (tag == DW_TAG_subprogram) {
      ranges_add(&unit->scopes, arena, address_of(entry.addr), address_of(entry.addr) + 1, scope);
      add_code_ranges(&unit->functions, arena, elf, unit->packed, &scope->entry, &scope->entry);
    }
    index_functions(unit, elf, scope, depth + 1, arena);
  } while (libdw.dwarf_siblingof(&entry, &entry) == 0);
}

bool unit_find_contents(struct compilation_unit *unit, uint64_t *id) {
  uint8_t type;
  if (libdw.dwarf_cu_info(unit->root.cu, NULL, &type, NULL, &unit->contents, id, NULL, NULL) != 0 ||
      type != DW_UT_skeleton)
    unit->contents = unit->root;
  return unit->contents.addr != NULL;
}

void unit_index(struct compilation_unit *unit, const struct elf *elf, struct arena *arena) {
  unit->is_indexed = true;
  if (unit->contents.addr != NULL)
    index_functions(unit, elf, NULL, 0, arena);
  if (!ranges_sort(&unit->functions))
    unit->functions = (struct ranges){0};
  if (!ranges_sort(&unit->scopes))
    unit->scopes = (struct ranges){0};
}

static bool holds_address(const struct compilation_unit *unit, Dwarf_Die *entry, uint64_t address) {
  uint64_t base, start, end;
  for (ptrdiff_t at = 0; (at = entry_ranges(unit->packed, entry, at, &base, &start, &end)) > 0;)
    if (address >= start && address < end)
      return true;
  return false;
}

/* The outermost inlined call within `scope` that holds the address. A block need have no ranges. */
static bool find_inlined(const struct compilation_unit *unit, Dwarf_Die scope, uint64_t address,
                         int depth, Dwarf_Die *found) {
  Dwarf_Die entry;
  if (depth == MAX_NESTING || libdw.dwarf_child(&scope, &entry) != 0)
    return false;
  do {
    const int tag = libdw.dwarf_tag(&entry);
    if (tag == DW_TAG_inlined_subroutine && holds_address(unit, &entry, address)) {
      *found = entry;
      return true;
    }
    if (is_block(tag) && find_inlined(unit, entry, address, depth + 1, found))
      return true;
  } while (libdw.dwarf_siblingof(&entry, &entry) == 0);
  return false;
}

static void set_call_position(uncoil_source_place *place, struct compilation_unit *unit,
                              Dwarf_Die *call, struct arena *arena) {
  uint64_t number;
  Dwarf_Files *files;
  size_t count;
  if (number_of(call, DW_AT_call_file, &number) &&
      libdw.dwarf_getsrcfiles(&unit->root, &files, &count) == 0)
    place->file = full_path(unit, libdw.dwarf_filesrc(files, number, NULL, NULL), arena);
  if (number_of(call, DW_AT_call_line, &number))
    place->line = (uint32_t)number;
  if (number_of(call, DW_AT_call_column, &number))
    place->column = (uint32_t)number;
}

struct line_row {
  Dwarf_Line *handle;
  uint64_t address;
  int number;
  bool is_statement, is_end;
};

static struct line_row line_row_at(Dwarf_Lines *lines, size_t index) {
  struct line_row row = {.handle = libdw.dwarf_onesrcline(lines, index)};
  libdw.dwarf_lineaddr(row.handle, &row.address);
  libdw.dwarf_lineno(row.handle, &row.number);
  libdw.dwarf_linebeginstatement(row.handle, &row.is_statement);
  libdw.dwarf_lineendsequence(row.handle, &row.is_end);
  return row;
}

/* Code with line 0 continues the line before. */
static void set_position(uncoil_source_place *place, struct compilation_unit *unit,
                         uint64_t address, bool wants_exact_lines, struct arena *answer) {
  Dwarf_Lines *lines;
  size_t rank = 0, high;
  if (libdw.dwarf_getsrclines(&unit->root, &lines, &high) != 0)
    return;
  while (rank < high) {
    const size_t middle = rank + (high - rank) / 2;
    if (line_row_at(lines, middle).address <= address)
      rank = middle + 1;
    else
      high = middle;
  }
  struct line_row best = {0};
  while (rank > 0 && !best.is_statement && !(wants_exact_lines && best.handle != NULL)) {
    const struct line_row row = line_row_at(lines, --rank);
    if (row.is_end || (best.handle != NULL && row.address != best.address))
      break;
    if (row.number != 0 && (best.handle == NULL || row.is_statement))
      best = row;
  }
  if (best.handle == NULL)
    return;
  int column = 0;
  libdw.dwarf_linecol(best.handle, &column);
  place->file = full_path(unit, libdw.dwarf_linesrc(best.handle, NULL, NULL), answer);
  place->line = (uint32_t)best.number;
  place->column = (uint32_t)column;
}

const uncoil_source_place *unit_find_place(struct compilation_unit *unit, uint64_t address,
                                           bool wants_exact_lines, struct arena *answer) {
  uncoil_source_place *place = arena_allocate(answer, 1, sizeof *place);
  if (place == NULL)
    return NULL;
  const struct range *function = ranges_find(&unit->functions, address);
  if (function != NULL) {
    Dwarf_Die scope = *(const Dwarf_Die *)function->item;
    place->function = function_name(unit, scope, answer);
    for (int depth = 0; find_inlined(unit, scope, address, depth, &scope); depth++) {
      set_call_position(place, unit, &scope, answer);
      uncoil_source_place *inner = arena_allocate(answer, 1, sizeof *inner);
      if (inner == NULL)
        return NULL;
      *inner = (uncoil_source_place){.function = function_name(unit, scope, answer),
                                     .inlined_at = place};
      place = inner;
    }
  }
  set_position(place, unit, address, wants_exact_lines, answer);
  return place->function != NULL || place->file != NULL ? place : NULL;
}
