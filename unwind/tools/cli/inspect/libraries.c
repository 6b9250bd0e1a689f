#include "unwind/tools/cli/inspect/libraries.h"

#include <stdlib.h>

#include "unwind/core/base/text.h"
#include "unwind/tools/elf/linkage.h"

static struct object *open_library(const char *path) {
  const char *error;
  return path != NULL ? object_open(path, NULL, &error) : NULL;
}

/* `object` may be null. */
static void append(struct libraries *libraries, const char *name, struct object *object,
                   const struct library *user) {
  if (object != NULL)
    libraries->at[libraries->count++] =
        (struct library){name, object, user, linkage_string(&object->elf, DT_SONAME)};
}

void libraries_of_program(struct libraries *libraries, const char *name, struct object *program) {
  libraries->count = 0;
  append(libraries, name, program, NULL);
  const char *loader = linkage_interpreter(&program->elf);
  if (loader == NULL)
    return;
  struct listing listing = loader_list(&program->arena, loader, program->path, NULL);
  for (struct listed_file file; libraries->count < MAX_LIBRARIES && listing_take(&listing, &file);)
    append(libraries, file.name, open_library(file.path), NULL);
}

static const char *with_origin(struct object *owner, const char *directory) {
  const char *rest = text_after(directory, "$ORIGIN");
  if (rest == NULL && (rest = text_after(directory, "${ORIGIN}")) == NULL)
    return directory[0] == '\0' ? "." : directory;
  const size_t length = (size_t)(text_base_name(owner->path) - owner->path);
  return arena_format(&owner->arena, "%s%s", arena_copy_text(&owner->arena, owner->path, length),
                      rest);
}

/* `directories` may be null. $ORIGIN in them is the directory of `owner`. */
static struct object *search(struct object *owner, const char *directories, const char *name) {
  if (directories == NULL || directories[0] == '\0')
    return NULL;
  struct arena *arena = &owner->arena;
  struct object *found = NULL;
  for (const char *item; found == NULL && (item = arena_take_item(arena, &directories, ":"));)
    found = open_library(arena_format(arena, "%s/%s", with_origin(owner, item), name));
  return found;
}

/* In the order that ld.so(8) gives. */
static struct object *find_library(const struct libraries *libraries, const struct library *user,
                                   const char *name) {
  if (strchr(name, '/') != NULL)
    return open_library(with_origin(user->object, name));
  struct object *found = NULL;
  const char *run_path = linkage_string(&user->object->elf, DT_RUNPATH);
  for (const struct library *at = user; run_path == NULL && found == NULL && at != NULL;
       at = at->user)
    if (linkage_string(&at->object->elf, DT_RUNPATH) == NULL)
      found = search(at->object, linkage_string(&at->object->elf, DT_RPATH), name);
  if (found == NULL)
    found = search(libraries->at[0].object, getenv("LD_LIBRARY_PATH"), name);
  if (found == NULL)
    found = search(user->object, run_path, name);
  return found != NULL ? found : open_library(loader_find_in_system(&user->object->arena, name));
}

void libraries_of_untrusted(struct libraries *libraries, const char *name, struct object *file) {
  libraries->count = 0;
  append(libraries, name, file, NULL);
  size_t searches_left =
      MAX_LIBRARIES - 1; /* Those that fail count, since each may take a process. */
  for (const struct library *user = libraries->at; user < libraries->at + libraries->count;
       user++) {
    const char *needed;
    for (size_t position = 0; searches_left != 0 && (needed = linkage_next_needed(
                                                         &user->object->elf, &position)) != NULL;) {
      if (libraries_named(libraries, needed) != NULL)
        continue;
      searches_left--;
      append(libraries, needed, find_library(libraries, user, needed), user);
    }
  }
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
