#include "unwind/tools/cli/libraries.h"

#include <stdlib.h>

#include "unwind/tools/cli/find_binary.h"
#include "unwind/tools/cli/platform.h"

void libraries_add(struct libraries *libraries, const char *name, struct object *object) {
  if (object == NULL || libraries->count == MAX_LIBRARIES)
    return;
  const enum unwinder_kind carried = carried_unwinder(object);
  libraries->at[libraries->count++] = (struct library){
      .name = name,
      .soname = linkage_string(&object->elf, DT_SONAME),
      .object = object,
      .carried = carried,
      .offers_unwinder = carried != UNWINDER_NONE && exports_unwinder(&object->elf)};
}

static void add_file(struct libraries *libraries, const char *name, const char *path) {
  const char *error;
  if (path != NULL && libraries->count < MAX_LIBRARIES && libraries_named(libraries, name) == NULL)
    libraries_add(libraries, name, object_open(path, NULL, &error));
}

/* All that is loaded at start-up shares one order of lookup. */
static void add_listed_and_bind(struct libraries *libraries, const char *listing) {
  for (struct listed_file file; listing_take(&libraries->at[0].object->arena, &listing, &file);)
    add_file(libraries, file.name, file.path);
  const struct library *first = NULL;
  for (size_t i = 0; i < libraries->count && first == NULL; i++)
    first = libraries->at[i].offers_unwinder ? &libraries->at[i] : NULL;
  for (size_t i = 0; i < libraries->count; i++)
    libraries->at[i].provider = first;
}

void libraries_of_program(struct libraries *libraries, const char *name, struct object *program) {
  libraries->count = 0;
  libraries_add(libraries, name, program);
  const char *loader = linkage_interpreter(&program->elf);
  if (loader != NULL)
    add_listed_and_bind(libraries,
                        loader_list(&program->arena, loader, program->path, getenv("LD_PRELOAD")));
}

/* A preload without a slash is sought as a needed library is. The command itself has no run path. */
static const char *list_needed(struct object *file, const char *self) {
  struct arena *arena = &file->arena;
  const char *names = NULL, *name, *error;
  size_t count = 0;
  for (size_t position = 0; (name = linkage_next_needed(&file->elf, &position)) != NULL;)
    if (strpbrk(name, "/$" PRELOAD_SEPARATORS) == NULL && strlen(name) <= NAME_MAX && count++ < 256)
      names = arena_format(arena, "%s:%s", names != NULL ? names : "", name);
  struct object *command = names != NULL ? object_open(self, NULL, &error) : NULL;
  const char *loader = command != NULL ? linkage_interpreter(&command->elf) : NULL;
  const char *listing = loader != NULL ? loader_list(arena, loader, self, names) : NULL;
  object_close(command);
  return listing;
}

static const char *listed_path(struct arena *arena, const char *listing, const char *name) {
  for (struct listed_file file; listing_take(arena, &listing, &file);)
    if (strcmp(file.name, name) == 0)
      return file.path;
  return NULL;
}

void libraries_of_untrusted(struct libraries *libraries, const char *name, struct object *file) {
  struct arena *arena = &file->arena;
  libraries->count = 0;
  libraries_add(libraries, name, file);
  const char *self = find_self(arena), *needed;
  const char *listing = self != NULL ? list_needed(file, self) : NULL;
  for (size_t position = 0; self != NULL && position < MAX_LIBRARIES &&
                            (needed = linkage_next_needed(&file->elf, &position)) != NULL;) {
    add_file(libraries, needed,
             strchr(needed, '/') != NULL ? needed : listed_path(arena, listing, needed));
    /* A run path often leads to it. Ours serves as well to judge by. */
    if (strcmp(needed, LIBUNCOIL_NAME) == 0)
      add_file(libraries, needed, arena_format(arena, "%s/%s", directory_of(arena, self), needed));
  }
  add_listed_and_bind(libraries, listing);
}

void libraries_close(struct libraries *libraries) {
  while (libraries->count > 1)
    object_close(libraries->at[--libraries->count].object);
}

const struct library *libraries_named(const struct libraries *libraries, const char *name) {
  for (const struct library *at = libraries->at; at < libraries->at + libraries->count; at++)
    if (strcmp(at->name, name) == 0 || (at->soname != NULL && strcmp(at->soname, name) == 0))
      return at;
  return NULL;
}

const struct library *libraries_defining(const struct libraries *libraries, const char *symbol) {
  for (size_t i = 0; i < libraries->count; i++)
    if (linkage_exports(&libraries->at[i].object->elf, symbol))
      return &libraries->at[i];
  return NULL;
}
