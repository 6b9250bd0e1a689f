#include "unwind/cli/libraries.h"

#include <stdlib.h>

#include "unwind/base/text.h"
#include "unwind/cli/linkage.h"

static const char system_directories[] =
    "/usr/local/lib:/lib/x86_64-linux-gnu:"
    "/usr/lib/x86_64-linux-gnu:/lib64:/usr/lib64:/lib:/usr/lib";

static struct object *open_library(const char *path) {
  const char *error;
  return object_open(path, NULL, &error);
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
  struct object *found = NULL;
  while (found == NULL && directories != NULL && *directories != '\0') {
    const size_t length = strcspn(directories, ":");
    const char *directory = with_origin(owner, arena_copy_text(&owner->arena, directories, length));
    found = open_library(arena_format(&owner->arena, "%s/%s", directory, name));
    directories += length + (directories[length] == ':');
  }
  return found;
}

static struct object *find_library(struct object *program, struct object *user, const char *name) {
  if (strchr(name, '/') != NULL)
    return open_library(name);
  const char *run_path = linkage_string(&user->elf, DT_RUNPATH);
  const struct {
    struct object *owner;
    const char *directories;
  } places[] = {
      {user, run_path == NULL ? linkage_string(&user->elf, DT_RPATH) : NULL},
      {program, run_path == NULL ? linkage_string(&program->elf, DT_RPATH) : NULL},
      {program, getenv("LD_LIBRARY_PATH")},
      {user, run_path},
      {user, system_directories},
  };
  struct object *found = NULL;
  for (size_t i = 0; found == NULL && i < COUNT_OF(places); i++)
    found = search(places[i].owner, places[i].directories, name);
  return found;
}

static void add_needs(struct libraries *libraries, struct object *user) {
  Elf64_Dyn entry;
  for (size_t i = 0; libraries->count < MAX_LIBRARIES && elf_dynamic(&user->elf, i, &entry); i++) {
    const char *name =
        entry.d_tag == DT_NEEDED ? elf_dynamic_string(&user->elf, entry.d_un.d_val) : NULL;
    if (name == NULL || libraries_named(libraries, name) != NULL)
      continue;
    struct object *found = find_library(libraries->at[0].object, user, name);
    if (found != NULL)
      libraries->at[libraries->count++] = (struct library){name, found};
  }
}

void libraries_open(struct libraries *libraries, const char *name, struct object *file) {
  libraries->at[0] = (struct library){name, file};
  libraries->count = 1;
  for (size_t i = 0; i < libraries->count; i++)
    add_needs(libraries, libraries->at[i].object);
}

void libraries_close(struct libraries *libraries) {
  while (libraries->count > 1)
    object_close(libraries->at[--libraries->count].object);
}

const struct library *libraries_named(const struct libraries *libraries, const char *name) {
  for (size_t i = 0; i < libraries->count; i++)
    if (strcmp(libraries->at[i].name, name) == 0)
      return &libraries->at[i];
  return NULL;
}

const struct library *libraries_defining(const struct libraries *libraries, const char *symbol) {
  for (size_t i = 0; i < libraries->count; i++) {
    const struct elf_symbols exports = elf_dynamic_symbols(&libraries->at[i].object->elf);
    if (elf_find_symbol(&exports, symbol, &(Elf64_Sym){0}))
      return &libraries->at[i];
  }
  return NULL;
}
