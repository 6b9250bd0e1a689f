/* Within one compilation unit: an address's line, its function, and the calls inlined there
   (DWARF 5, sections 3.3.8 and 6.2). */
#include <stdlib.h>

#include "unwind/tools/lines/debug_info.h"

enum { MAX_NESTING = 512, MAX_REFERENCES = 16 };

static const char *text_of(struct die *entry, unsigned name) {
  struct die_attribute attribute;
  return libdw.dwarf_formstring(libdw.dwarf_attr_integrate(entry, name, &attribute));
}

static bool number_of(struct die *entry, unsigned name, uint64_t *number) {
  struct die_attribute attribute;
  return libdw.dwarf_formudata(libdw.dwarf_attr(entry, name, &attribute), number) == 0;
}

static bool follow(struct die *entry, unsigned name) {
  struct die_attribute attribute;
  struct die target;
  if (libdw.dwarf_formref_die(libdw.dwarf_attr(entry, name, &attribute), &target) == NULL)
    return false;
  *entry = target;
  return true;
}

static bool qualifies_names(int tag) {
  return tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
         tag == DW_TAG_union_type || tag == DW_TAG_module;
}

static bool is_block(int tag) {
  return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* GCC records no mangled name for a function that other files cannot call. */
static const char *function_name(struct die entry, struct arena *arena) {
  const char *name = text_of(&entry, DW_AT_linkage_name);
  if (name != NULL || (name = text_of(&entry, DW_AT_MIPS_linkage_name)) != NULL ||
      (name = text_of(&entry, DW_AT_name)) == NULL)
    return name;
  for (int i = 0; i < MAX_REFERENCES; i++)
    if (!follow(&entry, DW_AT_abstract_origin) && !follow(&entry, DW_AT_specification))
      break;
  struct die *scopes = NULL;
  const int count = libdw.dwarf_getscopes_die(&entry, &scopes);
  for (int i = 1; i < count && qualifies_names(libdw.dwarf_tag(&scopes[i])); i++) {
    const char *scope = text_of(&scopes[i], DW_AT_name);
    if (scope == NULL && libdw.dwarf_tag(&scopes[i]) != DW_TAG_namespace)
      break;
    name = arena_format(arena, "%s::%s", scope != NULL ? scope : "(anonymous namespace)", name);
  }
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
                     struct die *entry, void *item) {
  uint64_t base, start, end;
  Elf64_Shdr section;
  for (ptrdiff_t at = 0; (at = libdw.dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
    if (start < end && elf_section_at(elf, start, &section) &&
        (section.sh_flags & SHF_EXECINSTR) != 0)
      ranges_add(ranges, arena, start, end, item);
}

/* A function may be defined inside another, as a lambda's is, and yet lie outside its code. */
static void index_functions(struct compilation_unit *unit, const struct elf *elf,
                            struct die *parent, int depth, struct arena *arena) {
  struct die entry;
  if (depth == MAX_NESTING || libdw.dwarf_child(parent, &entry) != 0)
    return;
  do {
    const int tag = libdw.dwarf_tag(&entry);
    uint64_t base, start, end;
    struct die *kept;
    if (tag == DW_TAG_subprogram && libdw.dwarf_ranges(&entry, 0, &base, &start, &end) > 0 &&
        (kept = arena_allocate(arena, 1, sizeof *kept)) != NULL) {
      *kept = entry;
      add_code_ranges(&unit->functions, arena, elf, kept, kept);
    }
    if (tag == DW_TAG_subprogram || qualifies_names(tag) || is_block(tag))
      index_functions(unit, elf, &entry, depth + 1, arena);
  } while (libdw.dwarf_siblingof(&entry, &entry) == 0);
}

static void index_unit(struct compilation_unit *unit, const struct elf *elf, struct arena *arena) {
  unit->is_indexed = true;
  uint8_t type;
  if (libdw.dwarf_cu_info(unit->root.unit, NULL, &type, NULL, &unit->contents, NULL, NULL, NULL) !=
          0 ||
      type != DW_UT_skeleton)
    unit->contents = unit->root;
  unit->lacks_contents = unit->contents.bytes == NULL;
  if (!unit->lacks_contents)
    index_functions(unit, elf, &unit->contents, 0, arena);
  if (!ranges_sort(&unit->functions))
    unit->functions = (struct ranges){0};
}

/* The outermost inlined call within `scope` that holds the address. A block need have no ranges. */
static bool find_inlined(struct die scope, uint64_t address, int depth, struct die *found) {
  struct die entry;
  if (depth == MAX_NESTING || libdw.dwarf_child(&scope, &entry) != 0)
    return false;
  do {
    const int tag = libdw.dwarf_tag(&entry);
    if (tag == DW_TAG_inlined_subroutine && libdw.dwarf_haspc(&entry, address) > 0) {
      *found = entry;
      return true;
    }
    if (is_block(tag) && find_inlined(entry, address, depth + 1, found))
      return true;
  } while (libdw.dwarf_siblingof(&entry, &entry) == 0);
  return false;
}

static void set_call_position(uncoil_source_place *place, struct compilation_unit *unit,
                              struct die *call, struct arena *arena) {
  uint64_t number;
  struct libdw_files *files;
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
  struct libdw_line *handle;
  uint64_t address;
  int number;
  bool is_statement, is_end;
};

static struct line_row line_row_at(struct libdw_lines *lines, size_t index) {
  struct line_row row = {.handle = libdw.dwarf_onesrcline(lines, index)};
  libdw.dwarf_lineaddr(row.handle, &row.address);
  libdw.dwarf_lineno(row.handle, &row.number);
  libdw.dwarf_linebeginstatement(row.handle, &row.is_statement);
  libdw.dwarf_lineendsequence(row.handle, &row.is_end);
  return row;
}

/* Code with line 0 continues the line before. */
static void set_position(uncoil_source_place *place, struct compilation_unit *unit,
                         uint64_t address, struct line_reader *reader) {
  struct libdw_lines *lines;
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
  while (rank > 0 && !best.is_statement && !(reader->wants_exact_lines && best.handle != NULL)) {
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
  place->file = full_path(unit, libdw.dwarf_linesrc(best.handle, NULL, NULL), &reader->answer);
  place->line = (uint32_t)best.number;
  place->column = (uint32_t)column;
}

const uncoil_source_place *unit_find_place(struct compilation_unit *unit, const struct elf *elf,
                                           uint64_t address, struct line_reader *reader) {
  struct arena *answer = &reader->answer;
  if (!unit->is_indexed)
    index_unit(unit, elf, &reader->arena);
  uncoil_source_place *place = arena_allocate(answer, 1, sizeof *place);
  if (place == NULL)
    return NULL;
  const struct range *function = ranges_find(&unit->functions, address);
  if (function != NULL) {
    struct die scope = *(const struct die *)function->item;
    place->function = function_name(scope, answer);
    for (int depth = 0; find_inlined(scope, address, depth, &scope); depth++) {
      set_call_position(place, unit, &scope, answer);
      uncoil_source_place *inner = arena_allocate(answer, 1, sizeof *inner);
      if (inner == NULL)
        return NULL;
      *inner = (uncoil_source_place){.function = function_name(scope, answer), .inlined_at = place};
      place = inner;
    }
  }
  set_position(place, unit, address, reader);
  return place->function != NULL || place->file != NULL ? place : NULL;
}
