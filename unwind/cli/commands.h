/* The subcommands of uncoil, and how they speak. */
#pragma once

#include "unwind/inspect/format.h"

enum { EXIT_USAGE = 2 };

/* Each takes its own name in argv[0], and returns the exit status. */
int run_command(int argc, char **argv);
int inspect_command(int argc, char **argv);
int stack_command(int argc, char **argv);

/* One line on stderr, after "uncoil COMMAND: ". */
void complain(const char *format, ...) FORMATS(1);

/* Complains of a wrong command line, and points to --help. Returns false. */
bool refuse_usage(const char *why, const char *argument);

/* The same, for what getopt_long has just returned. Its option string must begin with a colon. */
bool refuse_option(int option, char *const *argv);

/* Flushes stdout. Returns false, having complained, if any of it was lost. */
bool finish_output(void);
