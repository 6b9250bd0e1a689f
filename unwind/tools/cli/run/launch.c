#include "unwind/tools/cli/run/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "unwind/core/base/text.h"
#include "unwind/tools/cli/arrival.h"
#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/find_binary.h"
#include "unwind/tools/cli/platform.h"
#include "unwind/tools/cli/run/obstacles.h"
#include "unwind/tools/cli/run/path_list.h"

#define LIBUNWIND_NAME "libunwind.so.8"

struct launch {
  struct arena arena;
  struct launch_options options;
  const char *home;      /* This command's real directory, where its libraries lie. */
  const char *libunwind; /* Ours, if it was asked for. */
  const char *obstacles; /* Lines that say why uncoil will not reach the program. */
};

/* Null if the file is a whole uncoil. */
static const char *why_not_uncoil(const char *path) {
  const char *error;
  struct object *object = object_open(path, NULL, &error);
  if (object != NULL)
    error = object->elf.is_truncated                      ? "the file is truncated"
            : carried_unwinder(object) != UNWINDER_UNCOIL ? "it is not uncoil's"
                                                          : NULL;
  object_close(object);
  return error;
}

/* Any uncoil that is preloaded already gives way to this one. */
static bool withdraw_preloads(struct arena *arena) {
  const char *rest = getenv("LD_PRELOAD");
  for (const char *item; (item = arena_take_item(arena, &rest, PRELOAD_SEPARATORS)) != NULL;) {
    const char *name = text_base_name(item);
    const bool is_uncoil =
        text_equal(name, LIBUNCOIL_NAME) ||
        (text_equal(name, LIBGCC_NAME) && (is_preload_path(item) || why_not_uncoil(item) == NULL));
    if (is_uncoil && !path_list_remove(arena, PRELOAD_LIST, item))
      return false;
  }
  return true;
}

static bool add_to_library_path(struct launch *launch, const char *directory) {
  if (path_list_can_hold(LIBRARY_PATH_LIST, directory))
    return path_list_add(&launch->arena, LIBRARY_PATH_LIST, directory);
  arena_add_line(&launch->arena, &launch->obstacles,
                 "the loader cannot take a path with ':' or ';' in it. Move uncoil from %s.",
                 launch->home);
  return true;
}

/* LD_PRELOAD would split a path at a space, so such a file goes by name, with a library path. */
static bool preload(struct launch *launch, const char *path) {
  struct arena *arena = &launch->arena;
  if (path_list_can_hold(PRELOAD_LIST, path))
    return path_list_add(arena, PRELOAD_LIST, path);
  return add_to_library_path(launch, directory_of(arena, path)) &&
         (launch->obstacles != NULL || path_list_add(arena, PRELOAD_LIST, text_base_name(path)));
}

/* libuncoil has the unwinder's names alone, so whatever libgcc_s a program, a child or a plugin
   brings goes on serving all the others. */
static bool bring_unwinder(struct launch *launch) {
  struct arena *arena = &launch->arena;
  const struct launch_options *options = &launch->options;
  const bool replaces = options->replaces_libgcc || options->uses_library_path;
  if (replaces && options->keeps_libgcc)
    return refuse_usage("--keep-libgcc cannot go with ",
                        options->replaces_libgcc ? "--replace-libgcc" : "--library-path");
  const char *name = replaces ? LIBGCC_NAME : LIBUNCOIL_NAME;
  const char *path = arena_format(arena, "%s/%s", launch->home, name);
  const char *error = why_not_uncoil(path);
  if (error != NULL) {
    complain("cannot use %s: %s", path, error);
    return false;
  }
  if (!withdraw_preloads(arena))
    return false;
  if (options->uses_library_path)
    return add_to_library_path(launch, launch->home);
  return preload(launch, preload_path(arena, launch->home, name));
}

/* By the library path, so that a child that has no use for it does not load it. */
static bool bring_libunwind(struct launch *launch) {
  launch->libunwind = arena_format(&launch->arena, "%s/libunwind/" LIBUNWIND_NAME, launch->home);
  if (access(launch->libunwind, R_OK) == 0)
    return add_to_library_path(launch, directory_of(&launch->arena, launch->libunwind));
  complain("cannot use %s: %s", launch->libunwind, strerror(errno));
  return false;
}

static bool bring_companion(struct launch *launch, const char *name) {
  struct arena *arena = &launch->arena;
  return access(arena_format(arena, "%s/%s", launch->home, name), R_OK) != 0 ||
         preload(launch, preload_path(arena, launch->home, name));
}

/* Once installed, bin/uncoil is a link into the directory of the libraries. */
static bool set_environment(struct launch *launch) {
  const char *self = find_self(&launch->arena);
  if (self == NULL) {
    complain("cannot find uncoil's libraries: /proc/self/exe: %s", strerror(errno));
    return false;
  }
  launch->home = directory_of(&launch->arena, self);
  const struct launch_options *options = &launch->options;
  return bring_unwinder(launch) && (!options->wants_libunwind || bring_libunwind(launch)) &&
         (options->companion == NULL || bring_companion(launch, options->companion));
}

static void examine_libraries(struct launch *launch, const struct libraries *libraries) {
  struct arena *arena = &launch->arena;
  const struct library *program = &libraries->at[0], *first = program->provider;
  const struct arrival arrival = arrival_of_libraries(arena, libraries, false);
  launch->obstacles = why_libgcc_is_too_old(arena, libraries);
  if (launch->obstacles == NULL && first != NULL && first != program &&
      first->carried != UNWINDER_UNCOIL)
    launch->obstacles =
        arena_format(arena, "%s loads another unwinder, %s, ahead of uncoil. %s.", program->name,
                     first->object->path,
                     launch->options.uses_library_path ? "Leave out --library-path"
                                                       : "Take it out of LD_PRELOAD");
  if (launch->obstacles == NULL)
    launch->obstacles = arrival.obstacles;
  complain_of_each("note: ", arrival.notes);
  const struct library *libunwind = libraries_named(libraries, LIBUNWIND_NAME);
  if (launch->libunwind != NULL && libunwind != NULL &&
      strcmp(libunwind->object->path, launch->libunwind) != 0)
    complain("note: %s keeps its " LIBUNWIND_NAME ": a run path or preload leads to %s.",
             program->name, libunwind->object->path);
}

/* Only to tell the user: nothing that is found changes the environment. A program that cannot be
   read is left for the kernel to judge. */
static void examine_program(struct launch *launch, const char *command) {
  const char *binary = find_binary(&launch->arena, command), *error;
  char path[PATH_MAX];
  struct object *program =
      binary != NULL && realpath(binary, path) != NULL ? object_open(path, NULL, &error) : NULL;
  const bool is_linked = program != NULL && (anchor_address(&program->elf) != 0 ||
                                             carried_unwinder(program) == UNWINDER_UNCOIL);
  const char *refusal = binary != NULL ? why_loader_ignores_preload(&launch->arena, binary) : NULL;
  launch->obstacles = is_linked ? NULL : refusal;
  if (program != NULL && refusal == NULL) {
    static struct libraries libraries; /* The program may be meant to run on a small stack. */
    libraries_of_program(&libraries, binary, program);
    examine_libraries(launch, &libraries);
    libraries_close(&libraries);
  }
  object_close(program);
}

bool launch_prepare(struct launch_options options, const char *command) {
  struct launch launch = {.options = options};
  const bool is_set = set_environment(&launch);
  if (is_set && launch.obstacles == NULL)
    examine_program(&launch, command);
  complain_of_each("", launch.obstacles);
  const bool is_refused = options.is_strict && launch.obstacles != NULL;
  arena_release(&launch.arena);
  return is_set && !is_refused;
}

int launch_execute(char *const *command) {
  execvp(command[0], command);
  const int error = errno;
  complain("%s: %s", command[0], strerror(error));
  return error == ENOENT ? LAUNCH_NOT_FOUND : LAUNCH_CANNOT_EXECUTE;
}
