#include "unwind/tools/lines/supplement.h"

#include <stdlib.h>

#include "unwind/core/base/text.h"
#include "unwind/tools/elf/compressed.h"
#include "unwind/tools/elf/object.h"

/* A name, and after it the rest of the bytes. */
static struct supplement_link split_link(struct span bytes) {
  const char *name = span_string(bytes, 0);
  return name == NULL
             ? (struct supplement_link){0}
             : (struct supplement_link){name, span_up_to(bytes, strlen(name) + 1, NAME_MAX)};
}

/* A version of two bytes, whether this is the supplement, its name, a length, and a checksum. */
static struct supplement_link read_debug_sup(const struct elf *elf, struct arena *scratch) {
  struct supplement_link link =
      split_link(span_up_to(section_named(elf, ".debug_sup", scratch), 3, UINT64_MAX));
  link.id = span_up_to(link.id, 1, UINT64_MAX);
  return link;
}

struct supplement_link supplement_link_of(const struct elf *elf, struct arena *scratch) {
  const struct supplement_link link = split_link(section_named(elf, ".gnu_debugaltlink", scratch));
  return link.name != NULL ? link : read_debug_sup(elf, scratch);
}

struct supplement_search {
  struct span id;
  const char *found;
};

static bool try_supplement(void *data, const char *path) {
  struct supplement_search *search = data;
  const char *error;
  struct object *file = object_open(path, NULL, &error);
  if (file != NULL && (span_equal(file->build_id, search->id) ||
                       span_equal(read_debug_sup(&file->elf, &file->arena).id, search->id)))
    search->found = path;
  object_close(file);
  return search->found != NULL;
}

/* `path` is often a link under .build-id, and a relative name starts from where that leads. */
static bool try_beside(const struct path_search *places, const char *path, const char *name) {
  char *real = realpath(path, NULL);
  const char *file = real != NULL ? real : path;
  path = arena_format(places->scratch, "%.*s%s", (int)(text_base_name(file) - file), file, name);
  free(real);
  return places->accepts(places->data, path);
}

const char *supplement_find(struct supplement_link link, const char *path,
                            const struct search_paths *paths, struct arena *scratch) {
  struct supplement_search search = {.id = link.id};
  const struct path_search places = {paths, scratch, try_supplement, &search};
  if ((link.name[0] == '/' ? search_path(&places, link.name)
                           : try_beside(&places, path, link.name)) ||
      search_build_id(&places, link.id, ".debug"))
    return search.found;
  /* The name says where a package installs it. Unpacked elsewhere, some end of the name is left. */
  for (const char *rest = arena_format(scratch, "/%s", link.name); rest != NULL;
       rest = strchr(rest + 1, '/'))
    if (search_debug_directories(&places, rest))
      return search.found;
  try_beside(&places, path, text_base_name(link.name));
  return search.found;
}
