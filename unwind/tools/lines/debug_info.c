/* Which file has an object's debug information, and which of its units covers an address. */
#include "unwind/tools/lines/debug_info.h"

#include <sys/stat.h>

#include "unwind/core/base/text.h"
#include "unwind/tools/lines/source_places.h"
#include "unwind/tools/lines/supplement.h"

struct debug_info {
  struct debug_info *next;
  struct stat status;
  Dwarf *dwarf, *supplement;      /* Either may be null. */
  const char *missing_supplement; /* Its name, if `supplement` is an empty one in its place. */
  struct split_package *package;  /* May be null. */
  const char *problem;
  struct ranges units;
};

static bool has_debug_info(const struct elf *elf) {
  Elf64_Shdr section;
  return elf != NULL &&
         (elf_find_section(elf, ".debug_info", &section) ||
          elf_find_section(elf, ".zdebug_info", &section)) &&
         section.sh_type != SHT_NOBITS;
}

static void open_supplement(struct line_reader *reader, struct debug_info *info,
                            const struct object *object, const struct elf *elf, const char *path) {
  const struct supplement_link link = supplement_link_of(elf, &reader->answer);
  if (link.name == NULL)
    return;
  const char *found = supplement_find(link, path, &object->paths, &reader->answer);
  if (found == NULL || (info->supplement = libdw_open(found)) == NULL) {
    /* Or libdw would take names from another build's file. */
    static const struct named_bytes nothing = {".debug_frame", {(const uint8_t *)"", 1}};
    info->supplement = libdw_open_sections(&nothing, 1, &reader->arena);
    info->missing_supplement = arena_format(&reader->arena, "%s", link.name);
  }
  libdw.dwarf_setalt(info->dwarf, info->supplement);
}

/* The units' own ranges, since Clang writes no .debug_aranges. */
static void index_units(struct debug_info *info, const struct elf *elf, struct arena *arena) {
  Dwarf_Die root;
  int result;
  for (Dwarf_CU *at = NULL;
       (result = libdw.dwarf_get_units(info->dwarf, at, &at, NULL, NULL, &root, NULL)) == 0;) {
    struct compilation_unit *unit = arena_allocate(arena, 1, sizeof *unit);
    if (unit == NULL || root.addr == NULL)
      continue;
    unit->root = root;
    add_code_ranges(&info->units, arena, elf, NULL, &root, unit);
  }
  if (result < 0)
    info->problem = libdw.dwarf_errmsg(-1);
  if (!ranges_sort(&info->units)) {
    info->units = (struct ranges){0};
    info->problem = "out of memory";
  }
}

static bool is_same_file(const struct stat *one, const struct stat *other) {
  return one->st_dev == other->st_dev && one->st_ino == other->st_ino &&
         one->st_size == other->st_size && one->st_mtim.tv_sec == other->st_mtim.tv_sec &&
         one->st_mtim.tv_nsec == other->st_mtim.tv_nsec;
}

/* Whether the file at `path` is the one that `elf` maps, and not its replacement. */
static bool holds_elf(const char *path, const struct elf *elf) {
  const char *error;
  struct object *other = object_open(path, NULL, &error);
  const bool holds = other != NULL && span_equal(other->elf.sections, elf->sections) &&
                     span_equal(other->build_id, elf_build_id(elf));
  object_close(other);
  return holds;
}

/* libdw is given a file and not our mapping, since it finds .dwo files by the path. */
static struct debug_info *debug_info_at(struct line_reader *reader, const struct object *object,
                                        const struct elf *elf, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || (uint64_t)status.st_size != elf->file.size ||
      !holds_elf(path, elf))
    return NULL;
  struct debug_info *info = reader->files;
  while (info != NULL && !is_same_file(&info->status, &status))
    info = info->next;
  if (info != NULL || (info = arena_allocate(&reader->arena, 1, sizeof *info)) == NULL)
    return info;
  *info = (struct debug_info){reader->files, status, .dwarf = libdw_open(path)};
  reader->files = info;
  if (info->dwarf == NULL) {
    info->problem = libdw.dwarf_errmsg(-1);
    return info;
  }
  open_supplement(reader, info, object, elf, path);
  index_units(info, elf, &reader->arena);
  return info;
}

struct package_search {
  const struct elf *skeletons;
  uint64_t id;
  struct split_package *found;
};

static bool try_package(void *data, const char *path) {
  struct package_search *search = data;
  return (search->found = package_open(path, search->skeletons, search->id)) != NULL;
}

static bool try_package_of(const struct path_search *places, const char *path) {
  if (path == NULL)
    return false;
  path = arena_format(places->scratch, "%s.dwp", path);
  return search_path(places, path) ||
         search_debug_directories(places,
                                  arena_format(places->scratch, "/%s", text_base_name(path)));
}

static struct split_package *find_package(struct package_search search, const struct object *object,
                                          const char *const *paths, size_t path_count,
                                          struct arena *scratch) {
  const struct path_search places = {&object->paths, scratch, try_package, &search};
  for (size_t i = 0; i < path_count; i++)
    if (try_package_of(&places, paths[i]))
      return search.found;
  if (!try_package_of(&places, object->path) && !try_package_of(&places, object->debug.path))
    search_build_id(&places, object->build_id, ".dwp");
  return search.found;
}

const uncoil_source_place *line_reader_find(struct line_reader *reader, struct object *object,
                                            const char *const *paths, size_t path_count,
                                            uint64_t address) {
  arena_release(&reader->answer);
  const struct elf *elf = &object->elf;
  struct debug_info *info = NULL;
  if (has_debug_info(elf)) {
    for (size_t i = 0; info == NULL && i < path_count; i++)
      info = debug_info_at(reader, object, elf, paths[i]);
  } else if (has_debug_info(elf = object_debug_file(object))) {
    info = debug_info_at(reader, object, elf, object->debug.path);
    address -= object->debug.shift;
  } else {
    return NULL;
  }
  if (info == NULL || info->problem != NULL)
    arena_add_line(&object->arena, &object->problems, "cannot read source lines: %s",
                   info != NULL ? info->problem : "the file was deleted or replaced");
  const struct range *range = info != NULL ? ranges_find(&info->units, address) : NULL;
  if (range == NULL)
    return NULL;
  struct compilation_unit *unit = range->item;
  if (!unit->is_indexed) {
    struct package_search search = {.skeletons = elf};
    if (!unit_find_contents(unit, &search.id)) {
      if (info->package == NULL)
        info->package = find_package(search, object, paths, path_count, &reader->answer);
      unit->packed = package_open_unit(info->package, &unit->root, search.id, &unit->contents);
    }
    unit_index(unit, elf, &reader->arena);
  }
  if (unit->contents.addr == NULL)
    arena_add_line(
        &object->arena, &object->problems,
        "cannot show inlined calls: its .dwo or .dwp file is missing, or from another build");
  if (info->missing_supplement != NULL)
    arena_add_line(&object->arena, &object->problems,
                   "cannot name inlined calls: %s is missing, or from another build",
                   info->missing_supplement);
  return unit_find_place(unit, address, reader->wants_exact_lines, &reader->answer);
}

void line_reader_close(struct line_reader *reader) {
  for (const struct debug_info *info = reader->files; info != NULL; info = info->next) {
    package_close(info->package);
    libdw.dwarf_end(info->dwarf);
    if (info->missing_supplement != NULL)
      libdw_close_sections(info->supplement);
    else
      libdw.dwarf_end(info->supplement);
  }
  arena_release(&reader->answer);
  arena_release(&reader->arena);
}
