#include "unwind/tools/elf/search_paths.h"

#include <stdio.h>

#include "unwind/tools/elf/error_text.h"

const char *build_id_text(struct arena *arena, struct span build_id) {
  char *text = arena_allocate(arena, build_id.size + 1, 2);
  if (text == NULL)
    return "";
  for (size_t i = 0; i < build_id.size; i++)
    (void)snprintf(text + 2 * i, 3, "%02lx", (uint64_t)build_id.data[i]);
  return text;
}

bool search_path(const struct path_search *search, const char *path) {
  const char *root = search->paths->root;
  return (root != NULL && path[0] == '/' &&
          search->accepts(search->data, arena_format(search->scratch, "%s%s", root, path))) ||
         search->accepts(search->data, path);
}

bool search_debug_directories(const struct path_search *search, const char *rest) {
  const char *list = search->paths->debug_directories;
  if (list == NULL)
    list = DEFAULT_DEBUG_DIRECTORY;
  for (const char *directory; (directory = arena_take_item(search->scratch, &list, ":")) != NULL;)
    if (directory[0] != '\0' &&
        search_path(search, arena_format(search->scratch, "%s%s", directory, rest)))
      return true;
  return false;
}

bool search_build_id(const struct path_search *search, struct span build_id, const char *suffix) {
  if (build_id.size < 2)
    return false;
  const char *rest = build_id_text(search->scratch, span_up_to(build_id, 1, NAME_MAX));
  return search_debug_directories(search, arena_format(search->scratch, "/.build-id/%02lx/%s%s",
                                                       (uint64_t)build_id.data[0], rest, suffix));
}

void check_debug_directories(const struct search_paths *paths, struct arena *arena,
                             const char **problems) {
  const char *list = paths->debug_directories;
  for (const char *directory; (directory = arena_take_item(arena, &list, ":")) != NULL;) {
    const int error = directory[0] != '\0' ? directory_error(directory) : 0;
    if (error != 0 && (paths->root == NULL || directory[0] != '/' ||
                       directory_error(arena_format(arena, "%s%s", paths->root, directory)) != 0))
      arena_add_line(arena, problems, "ignored the debug directory %s: %s", directory,
                     error_text(error));
  }
}
