/* Preloaded into the shell and the tools of a test, so that they start AArch64 programs under qemu-user
   as if those were the machine's own. A test's LD_PRELOAD is for such programs, and so travels in
   QEMU_SET_ENV. SELF and QEMU are the two files' paths. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define PRELOAD "LD_PRELOAD="

enum { MAX_WORDS = 4096 };

struct command {
  const char *path;
  char *arguments[MAX_WORDS], *environment[MAX_WORDS];
  char guest_preload[8192];
};

static bool is_aarch64(const char *path) {
  Elf64_Ehdr header;
  const int file = access(path, X_OK) == 0 ? open(path, O_RDONLY) : -1;
  const bool is = file >= 0 && read(file, &header, sizeof header) == sizeof header &&
                  memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_AARCH64;
  if (file >= 0)
    close(file);
  return is;
}

static void prepare(struct command *command, const char *path, char *const *arguments,
                    char *const *environment) {
  const bool is_guest = is_aarch64(path);
  char **to = command->arguments;
  command->path = is_guest ? QEMU : path;
  if (is_guest) {
    *to++ = QEMU;
    *to++ = "-0";
    *to++ = *arguments++;
    *to++ = (char *)path;
  }
  while (*arguments != NULL && to < command->arguments + MAX_WORDS - 1)
    *to++ = *arguments++;
  *to = NULL;

  for (to = command->environment; *environment != NULL && to < command->environment + MAX_WORDS - 2;
       environment++) {
    if (strncmp(*environment, PRELOAD, strlen(PRELOAD)) != 0) {
      *to++ = *environment;
    } else if (strcmp(*environment, PRELOAD SELF) != 0) {
      snprintf(command->guest_preload, sizeof command->guest_preload, "QEMU_SET_ENV=%s",
               *environment);
      *to++ = command->guest_preload;
    }
  }
  *to++ = is_guest ? NULL : PRELOAD SELF;
  *to = NULL;
}

int execve(const char *path, char *const *arguments, char *const *environment) {
  struct command command;
  prepare(&command, path, arguments, environment);
  return NEXT(execve)(command.path, command.arguments, command.environment);
}

int execv(const char *path, char *const *arguments) {
  return execve(path, arguments, environ);
}

int execvp(const char *path, char *const *arguments) {
  struct command command;
  prepare(&command, path, arguments, environ);
  return execvpe(command.path, command.arguments, command.environment);
}

int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const *arguments,
                char *const *environment) {
  struct command command;
  prepare(&command, path, arguments, environment != NULL ? environment : environ);
  return NEXT(posix_spawn)(child, command.path, actions, attributes, command.arguments,
                           command.environment);
}
