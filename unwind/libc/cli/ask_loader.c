/* Asks the dynamic loader which files it would load. glibc's and musl's answer in one format. */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unwind/core/base/text.h"
#include "unwind/libc/cli/loader.h"
#include "unwind/tools/cli/platform.h"

/* What these cause is for the real run alone: a report, or running an auditor's code. */
static bool is_for_real_run(const char *variable) {
  return text_after(variable, "LD_DEBUG") != NULL || text_after(variable, "LD_AUDIT=") != NULL ||
         text_after(variable, "LD_PROFILE") != NULL;
}

static const char **loader_environment(struct arena *arena, const char *preload) {
  size_t count = 0;
  while (environ[count] != NULL)
    count++;
  const char **variables = arena_allocate(arena, count + 3, sizeof *variables), **end = variables;
  if (variables == NULL)
    return NULL;
  for (size_t i = 0; i < count; i++)
    if (!is_for_real_run(environ[i]) && text_after(environ[i], "LD_PRELOAD=") == NULL)
      *end++ = environ[i];
  *end++ = arena_format(arena, "LD_PRELOAD=%s", preload != NULL ? preload : "");
  *end = list_request.variable;
  return variables;
}

/* Returns the child, or 0. Its complaints are dropped, since the real run will repeat them. */
static pid_t spawn(const char *const *command, const char *const *variables, int output) {
  posix_spawn_file_actions_t actions;
  pid_t child;
  if (posix_spawn_file_actions_init(&actions) != 0)
    return 0;
  const bool has_started =
      posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) == 0 &&
      posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
      posix_spawn(&child, command[0], &actions, NULL, (char *const *)command,
                  (char *const *)variables) == 0;
  posix_spawn_file_actions_destroy(&actions);
  return has_started ? child : 0;
}

/* Closes the descriptor. Null if there was no text. */
static const char *read_all(struct arena *arena, int descriptor) {
  FILE *stream = fdopen(descriptor, "r");
  if (stream == NULL) {
    close(descriptor);
    return NULL;
  }
  char *buffer = NULL;
  const ssize_t length = getdelim(&buffer, &(size_t){0}, '\0', stream);
  const char *text = length > 0 ? arena_copy_text(arena, buffer, (size_t)length) : NULL;
  free(buffer);
  fclose(stream);
  return text;
}

static bool is_child_signal_pending(void) {
  sigset_t pending;
  return sigpending(&pending) == 0 && sigismember(&pending, SIGCHLD) == 1;
}

/* If SIGCHLD is blocked, the program that this process becomes must not inherit our child's. */
static void discard_child_signal(void) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  sigtimedwait(&signals, NULL, &(struct timespec){0});
}

const char *loader_list(struct arena *arena, const char *loader, const char *program,
                        const char *preload) {
  const char **variables = loader_environment(arena, preload);
  int ends[2];
  if (!is_own_loader(loader) || variables == NULL || pipe(ends) != 0)
    return NULL;
  const bool was_pending = is_child_signal_pending();
  const char *const with_option[] = {loader, list_request.option, program, NULL};
  const char *const plain[] = {loader, program, NULL};
  const pid_t child = spawn(list_request.option != NULL ? with_option : plain, variables, ends[1]);
  close(ends[1]);
  const char *listing = read_all(arena, ends[0]);
  if (child != 0)
    waitpid(child, NULL, 0);
  if (!was_pending)
    discard_child_signal();
  return listing;
}

/* A line is a tab, "NAME => " unless that is the path too, the path, and " (0xADDRESS)". */
bool listing_take(struct arena *arena, const char **listing, struct listed_file *file) {
  static const char arrow[] = " => ";
  for (const char *line; (line = arena_take_item(arena, listing, "\n")) != NULL;) {
    const char *address = strrchr(line, '(');
    if (line[0] != '\t' || address == NULL || address[-1] != ' ')
      continue;
    const char *text = arena_copy_text(arena, line + 1, (size_t)(address - line) - 2);
    const char *split = strstr(text, arrow);
    *file = split == NULL
                ? (struct listed_file){text, text}
                : (struct listed_file){arena_copy_text(arena, text, (size_t)(split - text)),
                                       split + strlen(arrow)};
    return true;
  }
  return false;
}
