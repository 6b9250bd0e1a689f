/* The uncoil command: chooses a subcommand, and words the messages that they share. */
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "uncoil.h"
#include "unwind/core/base/settings.h"
#include "unwind/tools/cli/commands.h"

static const char usage[] =
    "usage: uncoil COMMAND [ARGUMENT...]\n"
    "A stack unwinder for x86-64 Linux, and tools built on it.\n"
    "\n"
    "  run PROGRAM [ARGUMENT...]  run a program with uncoil in place of libgcc_s\n"
    "  stack PID | --core FILE    print the stack of every thread\n"
    "  inspect FILE               show a binary's unwinder symbols and personalities\n"
    "  inspect FILE ADDRESS       show the unwind row and call site at an address\n"
    "\n"
    "  -h, --help                 print this, or after a command, its own help\n"
    "  -V, --version              print the version\n"
    "\n"
    "Examples:\n"
    "  uncoil run ./server --port 8080\n"
    "  uncoil stack 1234\n"
    "  uncoil inspect /usr/bin/luajit\n";

static const struct {
  const char *name, *title;
  int (*run)(int argc, char **argv);
} commands[] = {
    {"run", "uncoil run", run_command},
    {"inspect", "uncoil inspect", inspect_command},
    {"stack", "uncoil stack", stack_command},
};

static const char *title = "uncoil";

void print_list_safely(FILE *stream, const char *format, va_list arguments) {
  char *text;
  if (vasprintf(&text, format, arguments) < 0) {
    fputs("(out of memory)", stream);
    return;
  }
  for (const char *at = text; *at != '\0'; at++) {
    if (iscntrl((unsigned char)*at))
      fprintf(stream, "\\x%02x", (unsigned)*at);
    else
      putc_unlocked(*at, stream);
  }
  free(text);
}

void print_safely(FILE *stream, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_list_safely(stream, format, arguments);
  va_end(arguments);
}

void complain(const char *format, ...) {
  fflush(stdout);
  fprintf(stderr, "%s: ", title);
  va_list arguments;
  va_start(arguments, format);
  print_list_safely(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
}

void complain_of_each(const char *prefix, const char *lines) {
  struct arena arena = {0};
  for (const char *line; (line = arena_take_item(&arena, &lines, "\n")) != NULL;)
    complain("%s%s", prefix, line);
  arena_release(&arena);
}

bool refuse_usage(const char *why, const char *argument) {
  complain("%s%s", why, argument);
  fprintf(stderr, "Try '%s --help'.\n", title);
  return false;
}

bool refuse_option(int option, char *const *argv) {
  const char *word = argv[optind - 1];
  if (option == ':')
    return refuse_usage("a value must follow ", word);
  if (optopt != 0 && strncmp(word, "--", 2) == 0 && strchr(word, '=') != NULL)
    return refuse_usage("this option takes no value: ", word);
  const char letter[] = {'-', (char)optopt, '\0'};
  return refuse_usage("unknown option ", optopt == 0 ? word : letter);
}

bool take_once(const char *option, const char **value) {
  if (*value != NULL)
    return refuse_usage("more than one ", option);
  *value = optarg;
  return optarg[0] != '\0' || refuse_usage("a value must follow ", option);
}

bool take_directories(struct arena *arena, const char **list) {
  *list = *list == NULL ? optarg : arena_format(arena, "%s:%s", *list, optarg);
  return optarg[0] != '\0' || refuse_usage("a value must follow ", "--debug-dir");
}

bool finish_output(void) {
  if (fflush(stdout) == 0 && !ferror(stdout))
    return true;
  complain("cannot write the output: %s", strerror(errno));
  return false;
}

bool print_help(const char *text) {
  fputs(text, stdout);
  return finish_output();
}

/* The UNCOIL_* variables are for the program that we run, which reports on them itself. */
bool this_copy_is_idle(void) {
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
      title = commands[i].title;
      return wants_help ? commands[i].run(2, (char *[]){argv[2], "--help", NULL})
                        : commands[i].run(argc - 1, argv + 1);
    }
  }
  refuse_usage(word[0] == '-' ? "unknown option " : "unknown command ", word);
  return EXIT_USAGE;
}
