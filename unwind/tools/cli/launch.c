#include "unwind/tools/cli/launch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "unwind/core/base/text.h"
#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/contents.h"
#include "unwind/tools/cli/obstacles.h"

/* The kernel's limits on #! lines. */
enum { MAX_SCRIPT_DEPTH = 4, MAX_SCRIPT_LINE = 256 };

struct launch {
  struct arena arena;
  bool is_strict, uses_library_path;
  struct object *drop_in;
};

/* It lies beside this program. Once installed, bin/uncoil is a link into their directory. */
static struct object *open_drop_in(struct arena *arena) {
  char self[PATH_MAX];
  if (realpath("/proc/self/exe", self) == NULL) {
    complain("cannot find the drop-in: /proc/self/exe: %s", strerror(errno));
    return NULL;
  }
  *strrchr(self, '/') = '\0';
  const char *path = arena_format(arena, "%s/" DROP_IN_NAME, self);
  const char *error = "the loader cannot take a path with ':' or ';' in it";
  struct object *drop_in = strpbrk(path, ":;") == NULL ? object_open(path, NULL, &error) : NULL;
  if (drop_in != NULL && !drop_in->elf.is_truncated && carried_unwinder(drop_in) == UNWINDER_UNCOIL)
    return drop_in;
  complain("cannot use the drop-in, %s: %s", path, drop_in == NULL ? error : "it is not uncoil's");
  object_close(drop_in);
  return NULL;
}

static bool is_executable(const char *path) {
  struct stat file;
  return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

/* The file that execvp will choose, or null. */
static const char *find_on_path(struct arena *arena, const char *name) {
  if (strchr(name, '/') != NULL)
    return is_executable(name) ? name : NULL;
  const char *directories = getenv("PATH");
  if (directories == NULL)
    directories = "/bin:/usr/bin";
  for (const char *directory; (directory = arena_take_item(arena, &directories, ":")) != NULL;) {
    const char *path = directory[0] != '\0' ? arena_format(arena, "%s/%s", directory, name) : name;
    if (is_executable(path))
      return path;
  }
  return NULL;
}

/* Moves `*text` past it. Empty at the end of the line. */
static const char *next_word(struct arena *arena, const char **text) {
  const char *word = *text + strspn(*text, " \t");
  *text = word + strcspn(word, " \t\n");
  return arena_copy_text(arena, word, (size_t)(*text - word));
}

/* With -S, env splits the line, which may then set variables before it names the command. */
static const char *command_of_env(struct arena *arena, const char *rest) {
  rest += strspn(rest, " \t");
  const char *split = text_after(rest, "-S");
  if (split == NULL)
    return next_word(arena, &rest);
  const char *word;
  do
    word = next_word(arena, &split);
  while (strchr(word, '=') != NULL);
  return word;
}

/* What a script's #! line names, directly or through env, or null. */
static const char *interpreter_of(struct arena *arena, const char *path) {
  char line[MAX_SCRIPT_LINE] = "";
  FILE *file = is_executable(path) ? fopen(path, "re") : NULL;
  if (file == NULL)
    return NULL;
  const char *rest = fgets(line, sizeof line, file) != NULL ? text_after(line, "#!") : NULL;
  fclose(file);
  if (rest == NULL)
    return NULL;
  const char *interpreter = next_word(arena, &rest);
  const char *sought = strcmp(text_base_name(interpreter), "env") == 0
                           ? find_on_path(arena, command_of_env(arena, rest))
                           : NULL;
  return sought != NULL ? sought : interpreter;
}

/* The binary that the kernel will load for a command, or null. */
static const char *find_binary(struct arena *arena, const char *command) {
  const char *path = find_on_path(arena, command), *interpreter;
  for (int depth = 0; path != NULL && depth < MAX_SCRIPT_DEPTH; depth++) {
    if ((interpreter = interpreter_of(arena, path)) == NULL)
      break;
    path = interpreter;
  }
  return path;
}

static bool is_preloaded(struct arena *arena, const char *preload, const char *library) {
  for (const char *item; (item = arena_take_item(arena, &preload, PRELOAD_SEPARATORS)) != NULL;)
    if (strcmp(item, library) == 0)
      return true;
  return false;
}

static bool set_list(struct arena *arena, const char *variable, const char *first,
                     const char *second) {
  const char *separator = first[0] != '\0' && second[0] != '\0' ? ":" : "";
  if (setenv(variable, arena_format(arena, "%s%s%s", first, separator, second), 1) == 0)
    return true;
  complain("cannot set %s: %s", variable, strerror(errno));
  return false;
}

static const char *variable_or_empty(const char *variable) {
  const char *value = getenv(variable);
  return value != NULL ? value : "";
}

/* Last in LD_PRELOAD, since what is there already may mean to wrap the unwinder. */
static bool set_environment(struct launch *launch) {
  struct arena *arena = &launch->arena;
  const char *path = launch->drop_in->path;
  const bool has_space = strchr(path, ' ') != NULL; /* At which LD_PRELOAD would split it. */
  if (launch->uses_library_path || has_space) {
    const char *directory = arena_copy_text(arena, path, strlen(path) - strlen("/" DROP_IN_NAME));
    if (!set_list(arena, "LD_LIBRARY_PATH", directory, variable_or_empty("LD_LIBRARY_PATH")))
      return false;
  }
  const char *preload = variable_or_empty("LD_PRELOAD"), *item = has_space ? DROP_IN_NAME : path;
  return launch->uses_library_path || is_preloaded(arena, preload, item) ||
         set_list(arena, "LD_PRELOAD", preload, item);
}

/* GCC's AddressSanitizer stops a program in which another library is loaded before it. */
static bool has_address_sanitizer(const struct elf *elf) {
  const char *first_library = linkage_string(elf, DT_NEEDED);
  return first_library != NULL && text_names_file("libasan.so", first_library);
}

/* Returns whether to run it. A program that cannot be read is left for the kernel to judge. */
static bool prepare(struct launch *launch, const char *command) {
  const char *binary = find_binary(&launch->arena, command), *error;
  bool is_out_of_reach = preload_has_rival(getenv("LD_PRELOAD"));
  is_out_of_reach |=
      binary != NULL && (program_changes_privilege(binary) || program_is_foreign(binary));
  char path[PATH_MAX];
  struct object *program =
      binary != NULL && realpath(binary, path) != NULL ? object_open(path, NULL, &error) : NULL;
  launch->uses_library_path |= program != NULL && has_address_sanitizer(&program->elf);
  bool can_start = set_environment(launch);
  if (can_start && program != NULL && !is_out_of_reach) {
    struct libraries libraries;
    libraries_open(&libraries, binary, program, getenv("LD_PRELOAD"));
    can_start = !program_needs_newer(&libraries, &launch->drop_in->elf);
    is_out_of_reach =
        program_keeps_its_unwinder(&libraries.at[0]) || libraries_have_rival(&libraries);
    libraries_close(&libraries);
  }
  object_close(program);
  return can_start && !(is_out_of_reach && launch->is_strict);
}

bool launch_prepare(struct launch_options options, const char *command) {
  struct launch launch = {.is_strict = options.is_strict,
                          .uses_library_path = options.uses_library_path};
  launch.drop_in = open_drop_in(&launch.arena);
  const bool is_ready = launch.drop_in != NULL && prepare(&launch, command);
  object_close(launch.drop_in);
  arena_release(&launch.arena);
  return is_ready;
}

int launch_execute(char *const *command) {
  execvp(command[0], command);
  const int error = errno;
  complain("%s: %s", command[0], strerror(error));
  return error == ENOENT ? LAUNCH_NOT_FOUND : LAUNCH_CANNOT_EXECUTE;
}
