#include "unwind/tools/cli/find_binary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "unwind/core/base/text.h"

/* The kernel's limits on #! lines. */
enum { MAX_SCRIPT_DEPTH = 4, MAX_SCRIPT_LINE = 256 };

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

const char *find_binary(struct arena *arena, const char *command) {
  const char *path = find_on_path(arena, command), *interpreter;
  for (int depth = 0; path != NULL && depth < MAX_SCRIPT_DEPTH; depth++) {
    if ((interpreter = interpreter_of(arena, path)) == NULL)
      break;
    path = interpreter;
  }
  return path;
}

const char *find_self(struct arena *arena) {
  char self[PATH_MAX];
  return realpath("/proc/self/exe", self) != NULL ? arena_format(arena, "%s", self) : NULL;
}

const char *directory_of(struct arena *arena, const char *path) {
  return arena_copy_text(arena, path, (size_t)(text_base_name(path) - path) - 1);
}
