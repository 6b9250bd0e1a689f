/* The subcommands of uncoil, and how they speak. */
#pragma once

#include <stdio.h>

#include "unwind/tools/elf/arena.h"

enum { EXIT_USAGE = 2 };

/* Each takes its own name in argv[0], and returns the exit status. */
int run_command(int argc, char **argv);
int throws_command(int argc, char **argv);
int inspect_command(int argc, char **argv);
int stack_command(int argc, char **argv);

/* Escapes control characters: names are a file's or a process's to choose, and must not be able to
   drive the terminal. */
void print_safely(FILE *stream, const char *format, ...) FORMATS(2);
void print_list_safely(FILE *stream, const char *format, va_list arguments);

/* A JSON string with its quotes, or `null`. Broken UTF-8 becomes U+FFFD. */
void print_json_text(FILE *stream, const char *text);

/* What messages begin with, such as "uncoil run". */
void set_command_title(const char *text);

/* One escaped line on stderr, after "uncoil COMMAND: ". */
void complain(const char *format, ...) FORMATS(1);

/* Complains of each of `lines`, which may be null, with `prefix` before it. */
void complain_of_each(const char *prefix, const char *lines);

/* Complains of a wrong command line, and points to --help. Returns false. */
bool refuse_usage(const char *why, const char *argument);

/* The same, for what getopt_long has just returned. Its option string must begin with a colon. */
bool refuse_option(int option, char *const *argv);

/* Take an option's value from optarg. One may be given once; the other adds to a list with colons.
   Both return false, having complained. */
bool take_once(const char *option, const char **value);
bool take_directories(struct arena *arena, const char **list);

/* Flushes stdout. Returns false, having complained, if any of it was lost. */
bool finish_output(void);

/* Prints the text, and then does the same. */
bool print_help(const char *text);
