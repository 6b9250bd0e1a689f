/* uncoil stack: every thread's frames, from a process or a core. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/stack/stack_report.h"

enum { STACKS_WHOLE = 0, STACKS_PARTIAL = 1, STACKS_UNAVAILABLE = 2 };
/* More than an overflowed 8 MiB stack holds. */
enum { DEFAULT_MAX_FRAMES = 1000000 };

static const char usage[] =
    "usage: uncoil stack [OPTION...] PID\n"
    "       uncoil stack [OPTION...] --core FILE\n"
    "Prints the stack of every thread of a running process or a core file.\n"
    "\n"
    "  --core FILE        read a core file, plain or compressed with zstd, xz, lz4 or gzip\n"
    "  --lines            add source files, line numbers and inlined calls (needs libdw)\n"
    "  --json             print JSON, with every frame\n"
    "  --no-fold          print every frame of a recursion, not just its first round\n"
    "  --raw              do not demangle C++ and Rust names\n"
    "  --max-frames N     stop each stack after N frames (default 1000000)\n"
    "  --debug-dir DIRS   look for debug files in DIRS, separated by colons\n"
    "                     (default /usr/lib/debug)\n"
    "  --executable FILE  use FILE as the program, if it has moved or the core does not name it\n"
    "  --sysroot DIR      look for the program and its libraries under DIR\n"
    "\n"
    "Exits with 0 if every stack is whole, 1 if something is missing, 2 if nothing could be "
    "read.\n"
    "\n"
    "Examples:\n"
    "  uncoil stack 1234\n"
    "  uncoil stack --json --core core --executable ./server\n";

struct stack_request {
  int pid;
  const char *core;
  int max_frames;
  bool wants_json, wants_lines, wants_raw_names, wants_every_frame, wants_help;
  uncoil_process_options options;
};

static bool parse_positive(const char *text, int *number) {
  char *end;
  const long value = strtol(text, &end, 10);
  *number = (int)value;
  return text[0] >= '0' && text[0] <= '9' && *end == '\0' && value > 0 && value <= INT_MAX;
}

static bool take_option(int option, char **argv, struct arena *arena,
                        struct stack_request *request) {
  switch (option) {
  case 'c':
    return take_once("--core", &request->core);
  case 'd':
    return take_directories(arena, &request->options.debug_directories);
  case 'e':
    return take_once("--executable", &request->options.executable);
  case 's':
    return take_once("--sysroot", &request->options.sysroot);
  case 'n':
    return parse_positive(optarg, &request->max_frames) ||
           refuse_usage("not a number of frames: ", optarg);
  case '?':
  case ':':
    return refuse_option(option, argv);
  default:
    request->wants_help |= option == 'h';
    request->wants_json |= option == 'j';
    request->wants_lines |= option == 'l';
    request->wants_every_frame |= option == 'f';
    request->wants_raw_names |= option == 'r';
    return true;
  }
}

static bool parse_request(int argc, char **argv, struct arena *arena,
                          struct stack_request *request) {
  static const struct option options[] = {{"core", required_argument, NULL, 'c'},
                                          {"debug-dir", required_argument, NULL, 'd'},
                                          {"executable", required_argument, NULL, 'e'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"lines", no_argument, NULL, 'l'},
                                          {"max-frames", required_argument, NULL, 'n'},
                                          {"no-fold", no_argument, NULL, 'f'},
                                          {"raw", no_argument, NULL, 'r'},
                                          {"sysroot", required_argument, NULL, 's'},
                                          {0}};
  for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;)
    if (!take_option(option, argv, arena, request))
      return false;
  if (request->wants_help)
    return true;
  if (argc - optind != (request->core == NULL ? 1 : 0))
    return refuse_usage("give one process id, or --core FILE", "");
  return request->core != NULL || parse_positive(argv[optind], &request->pid) ||
         refuse_usage("not a process id: ", argv[optind]);
}

static int print_report(struct stack_report *report, const struct stack_request *request) {
  stack_add_names(report);
  if (request->wants_json)
    stack_print_json(report);
  else
    stack_print_text(report);
  if (!finish_output())
    return STACKS_UNAVAILABLE;
  return stack_print_problems(report) ? STACKS_PARTIAL : STACKS_WHOLE;
}

static int show_stacks(struct stack_report *report, const struct stack_request *request) {
  report->max_frames = (size_t)request->max_frames;
  report->has_cfas = request->wants_json;
  report->has_lines = request->wants_lines;
  report->has_raw_names = request->wants_raw_names;
  report->is_unfolded = request->wants_every_frame;
  uncoil_error error;
  report->process = request->core != NULL
                        ? uncoil_process_open_core(request->core, &request->options, &error)
                        : uncoil_process_open(request->pid, &request->options, &error);
  int status = STACKS_UNAVAILABLE;
  if (report->process != NULL && stack_take(report, &error))
    status = print_report(report, request);
  else if (request->core != NULL)
    complain("%s: %s", request->core, error.message);
  else
    complain("process %d: %s", request->pid, error.message);
  uncoil_process_close(report->process);
  return status;
}

int stack_command(int argc, char **argv) {
  struct stack_request request = {.max_frames = DEFAULT_MAX_FRAMES,
                                  .options.size = sizeof request.options};
  struct stack_report report = {0};
  int status = STACKS_UNAVAILABLE;
  if (parse_request(argc, argv, &report.arena, &request))
    status = !request.wants_help ? show_stacks(&report, &request)
             : print_help(usage) ? EXIT_SUCCESS
                                 : STACKS_UNAVAILABLE;
  arena_release(&report.arena);
  return status;
}
