/* The uncoil command: chooses a subcommand. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "unwind/core/base/settings.h"
#include "unwind/include/uncoil.h"
#include "unwind/tools/cli/commands.h"

static const char usage[] =
    "usage: uncoil COMMAND [ARGUMENT...]\n"
    "A faster stack unwinder for C++ exceptions and backtraces, and tools built on it.\n"
    "\n"
    "  run PROGRAM [ARGUMENT...]   run a program with uncoil as its unwinder\n"
    "  throws PROGRAM | --pid PID  show where a program throws, how often and at what cost\n"
    "  stack PID | --core FILE     print the stack of every thread\n"
    "  inspect FILE | --pid PID    say whether its throws reach uncoil, and why not\n"
    "  inspect FILE ADDRESS        show how to unwind from an address\n"
    "\n"
    "  -h, --help                  print this, or after a command, its own help\n"
    "  -V, --version               print the version\n"
    "\n"
    "Examples:\n"
    "  uncoil run ./server --port 8080\n"
    "  uncoil throws ./server\n"
    "  uncoil stack 1234\n"
    "  uncoil inspect --pid 1234\n";

static const struct {
  const char *name, *title;
  int (*run)(int argc, char **argv);
} commands[] = {
    {"run", "uncoil run", run_command},
    {"throws", "uncoil throws", throws_command},
    {"inspect", "uncoil inspect", inspect_command},
    {"stack", "uncoil stack", stack_command},
};

/* The UNCOIL_* variables are for the program that we run, which reports on them itself. */
bool hook_copy_is_idle(void) {
  return true;
}

int main(int argc, char **argv) {
  setvbuf(stderr, NULL, _IOLBF, 0); /* So that each message is one write. */
  if (argc < 2) {
    fputs(usage, stderr);
    return EXIT_USAGE;
  }
  const char *word = argv[1];
  const bool wants_help =
      strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
  if (wants_help && argc == 2)
    return print_help(usage) ? EXIT_SUCCESS : EXIT_FAILURE;
  if (wants_help)
    word = argv[2];
  if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0)
    return print_help("uncoil " UNCOIL_VERSION "\n") ? EXIT_SUCCESS : EXIT_FAILURE;
  for (size_t i = 0; i < COUNT_OF(commands); i++) {
    if (strcmp(word, commands[i].name) == 0) {
      set_command_title(commands[i].title);
      return wants_help ? commands[i].run(2, (char *[]){argv[2], "--help", NULL})
                        : commands[i].run(argc - 1, argv + 1);
    }
  }
  refuse_usage(word[0] == '-' ? "unknown option " : "unknown command ", word);
  return EXIT_USAGE;
}
