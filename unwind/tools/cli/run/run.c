/* uncoil run: puts uncoil in the environment, and becomes the program. With no process in
   between, its exit status, signals and children need no care. */
#include <getopt.h>
#include <stdlib.h>

#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/run/launch.h"

static const char usage[] =
    "usage: uncoil run [OPTION...] [--] PROGRAM [ARGUMENT...]\n"
    "Runs a program, and its children, with uncoil as their unwinder.\n"
    "\n"
    "  --strict          do not run a program that uncoil cannot reach; the default is to warn\n"
    "  --libunwind       also use uncoil's libunwind.so.8, which speeds up profilers\n"
    "  --keep-libgcc     load uncoil in front of the program's own libgcc_s (the default)\n"
    "  --replace-libgcc  load uncoil in place of libgcc_s, so that it cancels threads too;\n"
    "                    a program that needs a newer libgcc_s will not start\n"
    "  --library-path    replace libgcc_s through LD_LIBRARY_PATH, and preload nothing\n"
    "\n"
    "Exits as the program does; or with 125 if uncoil itself fails or refuses, 126 if the\n"
    "program cannot be executed, 127 if it is not found.\n"
    "\n"
    "Examples:\n"
    "  uncoil run ./server --port 8080\n"
    "  UNCOIL_STATS=1 uncoil run --strict ./server\n";

static bool parse_options(int argc, char **argv, struct launch_options *launch, bool *wants_help) {
  static const struct option options[] = {{"help", no_argument, NULL, 'h'},
                                          {"keep-libgcc", no_argument, NULL, 'k'},
                                          {"libunwind", no_argument, NULL, 'u'},
                                          {"library-path", no_argument, NULL, 'l'},
                                          {"strict", no_argument, NULL, 's'},
                                          {"replace-libgcc", no_argument, NULL, 'R'},
                                          {0}};
  for (int option; (option = getopt_long(argc, argv, "+:h", options, NULL)) != -1;) {
    if (option == '?')
      return refuse_option(option, argv);
    *wants_help |= option == 'h';
    launch->uses_library_path |= option == 'l';
    launch->keeps_libgcc |= option == 'k';
    launch->replaces_libgcc |= option == 'R';
    launch->wants_libunwind |= option == 'u';
    launch->is_strict |= option == 's';
  }
  return *wants_help || optind < argc || refuse_usage("give a program to run", "");
}

int run_command(int argc, char **argv) {
  struct launch_options options = {0};
  bool wants_help = false;
  if (!parse_options(argc, argv, &options, &wants_help))
    return LAUNCH_FAILED;
  if (wants_help)
    return print_help(usage) ? EXIT_SUCCESS : LAUNCH_FAILED;
  return launch_prepare(options, argv[optind]) ? launch_execute(argv + optind) : LAUNCH_FAILED;
}
