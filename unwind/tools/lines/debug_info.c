/* Which file has an object's debug information, and which of its units covers an address. */
#include "unwind/tools/lines/debug_info.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct debug_info {
  struct debug_info *next;
  struct stat status;
  struct libdw_session *session, *supplement; /* Either may be null. */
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

static struct libdw_session *begin_session(const char *path) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    return NULL;
  struct libdw_session *session = libdw.dwarf_begin(descriptor, LIBDW_READ);
  if (session != NULL)
    libdw.elf_cntl(libdw.dwarf_getelf(session), LIBELF_READ_ALL_NOW);
  close(descriptor);
  return session;
}

static struct libdw_session *begin_if_built_as(const char *path, struct span build_id) {
  const char *error;
  struct object *candidate = object_open(path, NULL, &error);
  const bool matches = candidate != NULL && span_equal(candidate->build_id, build_id);
  object_close(candidate);
  return matches ? begin_session(path) : NULL;
}

/* dwz moves what several files share into one. libdw finds that in the usual places, but knows
   nothing of our root and debug directories. */
static struct libdw_session *open_supplement(const struct object *object, const struct elf *elf,
                                             struct arena *scratch) {
  Elf64_Shdr section;
  if (!elf_find_section(elf, ".gnu_debugaltlink", &section))
    return NULL;
  const struct span link = elf_section_bytes(elf, &section);
  const char *name = span_string(link, 0);
  const struct span id = span_up_to(link, name != NULL ? strlen(name) + 1 : link.size, NAME_MAX);
  if (id.size < 2)
    return NULL;
  const char *root = object->paths.root != NULL ? object->paths.root : "";
  struct libdw_session *session = begin_if_built_as(arena_format(scratch, "%s%s", root, name), id);
  const char *list = object->paths.debug_directories;
  for (const char *directory;
       session == NULL && (directory = arena_take_item(scratch, &list, ":")) != NULL;)
    session = begin_if_built_as(arena_format(scratch, "%s/.build-id/%02lx/%s.debug", directory,
                                             (uint64_t)id.data[0],
                                             build_id_text(scratch, id) + strlen("ab")),
                                id);
  return session;
}

/* The units' own ranges, since Clang writes no .debug_aranges. */
static void index_units(struct debug_info *info, const struct elf *elf, struct arena *arena) {
  struct die root;
  int result;
  for (struct libdw_unit *at = NULL;
       (result = libdw.dwarf_get_units(info->session, at, &at, NULL, NULL, &root, NULL)) == 0;) {
    struct compilation_unit *unit = arena_allocate(arena, 1, sizeof *unit);
    if (unit == NULL || root.bytes == NULL)
      continue;
    unit->root = root;
    add_code_ranges(&info->units, arena, elf, &root, unit);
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

/* libdw is given a file and not our mapping, since it finds .dwo and dwz files by the path. */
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
  *info = (struct debug_info){reader->files, status, .session = begin_session(path)};
  reader->files = info;
  if (info->session == NULL) {
    info->problem = libdw.dwarf_errmsg(-1);
    return info;
  }
  if ((info->supplement = open_supplement(object, elf, &reader->answer)) != NULL)
    libdw.dwarf_setalt(info->session, info->supplement);
  index_units(info, elf, &reader->arena);
  return info;
}

const uncoil_source_place *line_reader_find(struct line_reader *reader, struct object *object,
                                            const char *const *paths, size_t path_count,
                                            uint64_t address) {
  arena_release(&reader->answer);
  const struct elf *elf = &object->elf;
  if (!has_debug_info(elf)) {
    if (!has_debug_info(elf = object_debug_file(object)))
      return NULL;
    paths = &object->debug.path;
    path_count = 1;
    address -= object->debug.shift;
  }
  struct debug_info *info = NULL;
  for (size_t i = 0; info == NULL && i < path_count; i++)
    info = debug_info_at(reader, object, elf, paths[i]);
  if (info == NULL || info->problem != NULL)
    arena_add_line(&object->arena, &object->problems, "cannot read source lines: %s",
                   info != NULL ? info->problem : "the file was deleted or replaced");
  const struct range *range = info != NULL ? ranges_find(&info->units, address) : NULL;
  if (range == NULL)
    return NULL;
  struct compilation_unit *unit = range->item;
  const uncoil_source_place *place = unit_find_place(unit, elf, address, reader);
  if (unit->lacks_contents)
    arena_add_line(&object->arena, &object->problems,
                   "cannot show inlined calls: a .dwo file is missing");
  return place;
}

void line_reader_close(struct line_reader *reader) {
  for (const struct debug_info *info = reader->files; info != NULL; info = info->next) {
    libdw.dwarf_end(info->session);
    libdw.dwarf_end(info->supplement);
  }
  arena_release(&reader->answer);
  arena_release(&reader->arena);
}
