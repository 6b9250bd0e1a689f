#include "unwind/tools/cli/run/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "unwind/core/base/text.h"
#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/contents.h"
#include "unwind/tools/cli/find_binary.h"
#include "unwind/tools/cli/run/obstacles.h"
#include "unwind/tools/cli/run/path_list.h"
#include "unwind/tools/cli/run/stand_in.h"

#define LIBUNCOIL_NAME "libuncoil.so.1"
#define OUR_LIBUNWIND "libunwind/" LIBUNWIND_NAME

struct launch {
  struct arena arena;
  struct launch_options options;
  const char *home; /* This command's real directory, where its libraries lie. */
  struct object *drop_in;
  const char *binary;     /* Null if there is none. */
  struct object *program; /* Null if that cannot be read, or cannot load uncoil. */
  bool is_out_of_reach, has_our_libunwind;
};

static const char *in_home(struct launch *launch, const char *name) {
  return arena_format(&launch->arena, "%s/%s", launch->home, name);
}

static const char *directory_of(struct arena *arena, const char *path) {
  return arena_copy_text(arena, path, (size_t)(text_base_name(path) - path) - 1);
}

/* Null, having complained, unless the file is a whole uncoil. */
static struct object *open_unwinder(struct launch *launch, const char *role, const char *name) {
  const char *path = in_home(launch, name);
  const char *error = "the loader cannot take a path with ':' or ';' in it";
  struct object *object = strpbrk(path, ":;") == NULL ? object_open(path, NULL, &error) : NULL;
  if (object != NULL && !object->elf.is_truncated && carried_unwinder(object) == UNWINDER_UNCOIL)
    return object;
  complain("cannot use %s, %s: %s", role, path, object == NULL ? error : "it is not uncoil's");
  object_close(object);
  return NULL;
}

/* Once installed, bin/uncoil is a link into the directory of the drop-in. */
static bool open_drop_in(struct launch *launch) {
  char self[PATH_MAX];
  if (realpath("/proc/self/exe", self) == NULL) {
    complain("cannot find the drop-in: /proc/self/exe: %s", strerror(errno));
    return false;
  }
  launch->home = directory_of(&launch->arena, self);
  launch->drop_in = open_unwinder(launch, "the drop-in", DROP_IN_NAME);
  return launch->drop_in != NULL;
}

/* GCC's AddressSanitizer stops a program in which another library is loaded before it. */
static bool has_address_sanitizer(const struct elf *elf) {
  const char *first_library = linkage_string(elf, DT_NEEDED);
  return first_library != NULL && text_names_file("libasan.so", first_library);
}

/* A program that cannot be read is left for the kernel to judge. */
static void open_program(struct launch *launch, const char *command) {
  const char *binary = launch->binary = find_binary(&launch->arena, command), *error;
  launch->is_out_of_reach = preload_has_rival(&launch->arena);
  char path[PATH_MAX];
  if (binary != NULL && (program_changes_privilege(binary) || program_is_foreign(binary)))
    launch->is_out_of_reach = true;
  else if (binary != NULL && realpath(binary, path) != NULL)
    launch->program = object_open(path, NULL, &error);
  if (launch->program != NULL && has_address_sanitizer(&launch->program->elf))
    launch->options.uses_library_path = true;
}

/* The path of the libgcc_s that the program would get without us, if ours would take symbols away.
   One that loads none at start-up may yet, for a plugin or a child. */
static const char *newer_libgcc(struct launch *launch, const struct libraries *libraries) {
  struct arena *arena = &launch->arena;
  const struct library *loaded = libraries_named(libraries, DROP_IN_NAME);
  const char *loader = launch->program != NULL ? linkage_interpreter(&launch->program->elf) : NULL;
  const char *path = loaded != NULL ? arena_format(arena, "%s", loaded->object->path)
                     : loader != NULL
                         ? loader_find(arena, loader, launch->program->path, DROP_IN_NAME)
                         : loader_find_in_system(arena, DROP_IN_NAME);
  const char *error;
  struct object *libgcc = path != NULL ? object_open(path, NULL, &error) : NULL;
  const bool is_newer = libgcc != NULL && libgcc_is_newer(&libgcc->elf, &launch->drop_in->elf);
  object_close(libgcc);
  return is_newer ? path : NULL;
}

/* LD_PRELOAD would split a path at a space, so such a file goes by name, with a library path. */
static const char *preload_item(const char *path) {
  return strchr(path, ' ') != NULL ? text_base_name(path) : path;
}

static bool preload(struct arena *arena, const char *path) {
  return (preload_item(path) == path ||
          path_list_add(arena, LIBRARY_PATH_LIST, directory_of(arena, path))) &&
         path_list_add(arena, PRELOAD_LIST, preload_item(path));
}

static bool replace_libgcc(struct launch *launch) {
  return launch->options.uses_library_path
             ? path_list_add(&launch->arena, LIBRARY_PATH_LIST, launch->home)
             : preload(&launch->arena, launch->drop_in->path);
}

/* libuncoil has the unwinder's names alone, so `libgcc` goes on serving all the others. */
static bool precede_libgcc(struct launch *launch, const char *libgcc) {
  struct arena *arena = &launch->arena;
  struct object *library = open_unwinder(launch, "libuncoil", LIBUNCOIL_NAME);
  char path[PATH_MAX];
  const bool is_found = library != NULL && realpath(library->path, path) != NULL;
  object_close(library);
  if (!is_found)
    return false;
  const bool exposes_drop_in =
      preload_item(path) != path && strcmp(directory_of(arena, path), launch->home) == 0;
  if (!launch->options.uses_library_path && !exposes_drop_in)
    return preload(arena, path);
  complain("only LD_PRELOAD can put uncoil in front of %s, and %s. Link the program with -luncoil.",
           libgcc,
           exposes_drop_in ? "that cannot name a path with a space"
                           : "AddressSanitizer or --library-path rules that out");
  launch->is_out_of_reach = true;
  return true;
}

/* Our libunwind asks for libgcc_s too, and may get the system's before a run path can lead to `kept`. */
static bool displaces_libgcc(struct launch *launch, const struct libraries *before,
                             const char *kept) {
  struct libraries after;
  libraries_of_program(&after, launch->binary, launch->program);
  const struct library *was = libraries_named(before, DROP_IN_NAME);
  const struct library *now = libraries_named(&after, DROP_IN_NAME);
  const bool differs =
      now != NULL && strcmp(now->object->path, was != NULL ? was->object->path : kept) != 0;
  libraries_close(&after);
  return differs;
}

/* By the library path, so that a child that has no use for it does not load it. */
static bool offer_libunwind(struct launch *launch, const struct libraries *libraries,
                            const char *kept_libgcc) {
  struct arena *arena = &launch->arena;
  if (launch->binary == NULL ||
      !(launch->options.wants_libunwind || libraries_need_libunwind(libraries)))
    return true;
  const char *path = in_home(launch, OUR_LIBUNWIND), *error;
  struct object *ours = object_open(path, NULL, &error);
  const char *reason =
      ours == NULL ? arena_format(arena, "%s: %s", path, error)
                   : why_libunwind_must_stay(arena, libraries, &ours->elf, &launch->drop_in->elf);
  object_close(ours);
  if (!path_list_add(arena, LIBRARY_PATH_LIST, directory_of(arena, path)))
    return false;
  if (reason == NULL && kept_libgcc != NULL && launch->program != NULL &&
      displaces_libgcc(launch, libraries, kept_libgcc))
    reason = "uncoil's would load another libgcc_s than the program's own";
  launch->has_our_libunwind = reason == NULL;
  if (reason == NULL)
    return true;
  complain("note: %s keeps its " LIBUNWIND_NAME ": %s.", launch->binary, reason);
  return path_list_remove(arena, LIBRARY_PATH_LIST, directory_of(arena, path));
}

/* Any uncoil that is preloaded already gives way to this one. Whoever chose libuncoil wanted
   libgcc_s kept, perhaps for a child that cannot be seen from here. */
static bool withdraw_preloads(struct launch *launch) {
  struct arena *arena = &launch->arena;
  const char *rest = getenv("LD_PRELOAD");
  for (const char *item; (item = arena_take_item(arena, &rest, PRELOAD_SEPARATORS)) != NULL;) {
    if (preloaded_unwinder(arena, item) != UNWINDER_UNCOIL)
      continue;
    if (text_names_file("libuncoil.so", text_base_name(item)) && !launch->options.uses_library_path)
      launch->options.keeps_libgcc = true;
    if (!path_list_remove(arena, PRELOAD_LIST, item))
      return false;
  }
  return true;
}

/* Judges by what the program loads without us, so it first undoes an outer `uncoil run`. */
static bool set_environment(struct launch *launch) {
  struct arena *arena = &launch->arena;
  if (!withdraw_preloads(launch) ||
      !path_list_remove(arena, LIBRARY_PATH_LIST,
                        directory_of(arena, in_home(launch, OUR_LIBUNWIND))))
    return false;
  struct libraries libraries;
  libraries.count = 0;
  if (launch->program != NULL)
    libraries_of_program(&libraries, launch->binary, launch->program);
  const char *kept = launch->options.keeps_libgcc ? "libgcc_s" : newer_libgcc(launch, &libraries);
  bool is_set = kept != NULL ? precede_libgcc(launch, kept) : replace_libgcc(launch);
  if (is_set && !launch->is_out_of_reach)
    is_set = offer_libunwind(launch, &libraries, kept);
  libraries_close(&libraries);
  return is_set;
}

/* Asks the loader again, to see what the new environment has achieved. */
static bool program_can_start(struct launch *launch) {
  struct libraries libraries;
  libraries_of_program(&libraries, launch->binary, launch->program);
  const bool can_start = !program_needs_newer(&libraries);
  launch->is_out_of_reach =
      program_keeps_its_unwinder(&libraries.at[0]) || libraries_have_rival(&libraries);
  const struct library *libunwind = libraries_named(&libraries, LIBUNWIND_NAME);
  if (launch->has_our_libunwind && libunwind != NULL &&
      strcmp(libunwind->object->path, in_home(launch, OUR_LIBUNWIND)) != 0)
    complain("note: %s keeps its " LIBUNWIND_NAME ": a run path or preload leads to %s.",
             launch->binary, libunwind->object->path);
  libraries_close(&libraries);
  return can_start;
}

bool launch_prepare(struct launch_options options, const char *command) {
  struct launch launch = {.options = options};
  bool is_ready = open_drop_in(&launch);
  if (is_ready) {
    open_program(&launch, command);
    is_ready = set_environment(&launch) &&
               (launch.program == NULL || launch.is_out_of_reach || program_can_start(&launch));
  }
  object_close(launch.program);
  object_close(launch.drop_in);
  arena_release(&launch.arena);
  return is_ready && !(launch.is_out_of_reach && options.is_strict);
}

int launch_execute(char *const *command) {
  execvp(command[0], command);
  const int error = errno;
  complain("%s: %s", command[0], strerror(error));
  return error == ENOENT ? LAUNCH_NOT_FOUND : LAUNCH_CANNOT_EXECUTE;
}
