/* uncoil throws: records a program's throws, or reads a running one's, and reports on them. */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unwind/core/base/spelling.h"
#include "unwind/tools/cli/arrival.h"
#include "unwind/tools/cli/run/launch.h"
#include "unwind/tools/cli/stack/signal_name.h"
#include "unwind/tools/cli/throws/running_recordings.h"
#include "unwind/tools/cli/throws/throws_print.h"
#include "unwind/tools/cli/throws/throws_supervisor.h"
#include "unwind/tools/crash/hidden_handler.h"

enum { TABLE_SITES = 10, FEW_SITES = 100 };

static const char usage[] =
    "usage: uncoil throws [OPTION...] [--] PROGRAM [ARGUMENT...]\n"
    "       uncoil throws [OPTION...] --pid PID\n"
    "Shows where a program throws, how often, and how much time uncoil saves it. If the program\n"
    "dies, shows the dying thread's stack and the exceptions that it had in flight. The report "
    "goes\n"
    "to stderr when the program ends. With --pid it goes to stdout at once.\n"
    "\n"
    "  --pid PID          read a running process that was started with UNCOIL_THROWS=1\n"
    "  --stacks           show the whole stacks of each site\n"
    "  --top N            show the N costliest sites, or with 0 all; a table has 10 by default\n"
    "  --json             print JSON\n"
    "  --folded[=WEIGHT]  print stacks for a flame-graph tool, by count (the default) or time\n"
    "  -o, --output FILE  write the report to a file, or with - to stdout\n"
    "  --debug-dir DIRS   look for debug files there, not in /usr/lib/debug\n"
    "  --strict, --libunwind, --keep-libgcc, --replace-libgcc, --library-path\n"
    "                     as for uncoil run\n"
    "\n"
    "Exits as uncoil run does. With --pid: 0, or 1 if the process cannot be read.\n"
    "\n"
    "Examples:\n"
    "  uncoil throws ./server --port 8080\n"
    "  uncoil throws --folded=time -o throws.folded ./server\n"
    "  uncoil throws --stacks --pid 1234\n";

struct throws_request {
  struct arena arena;
  struct launch_options launch;
  const char *pid_text, *top_text, *output_path, *debug_directories;
  uint32_t pid, top;
  bool wants_help, shows_stacks, is_json, is_folded, weighs_time;
  FILE *output;
};

static bool take_option(struct throws_request *request, int option, char *const *argv) {
  request->wants_help |= option == 'h';
  request->shows_stacks |= option == 'S';
  request->is_json |= option == 'j';
  request->launch.is_strict |= option == 's';
  request->launch.uses_library_path |= option == 'l';
  request->launch.keeps_libgcc |= option == 'k';
  request->launch.replaces_libgcc |= option == 'R';
  request->launch.wants_libunwind |= option == 'u';
  switch (option) {
  case 'p':
    return take_once("--pid", &request->pid_text) &&
           ((phrase_to_number(phrase_of(optarg), INT32_MAX, &request->pid) && request->pid != 0) ||
            refuse_usage("not a process id: ", optarg));
  case 't':
    return take_once("--top", &request->top_text) &&
           (phrase_to_number(phrase_of(optarg), UINT32_MAX, &request->top) ||
            refuse_usage("--top takes a number, not ", optarg));
  case 'f':
    request->is_folded = true;
    request->weighs_time = phrase_is(phrase_of(optarg), "time");
    return optarg == NULL || request->weighs_time || phrase_is(phrase_of(optarg), "count") ||
           refuse_usage("--folded takes count or time, not ", optarg);
  case 'o':
    return take_once("--output", &request->output_path);
  case 'd':
    return take_directories(&request->arena, &request->debug_directories);
  default:
    return (option != '?' && option != ':') || refuse_option(option, argv);
  }
}

static bool parse_options(int argc, char **argv, struct throws_request *request) {
  static const struct option options[] = {{"debug-dir", required_argument, NULL, 'd'},
                                          {"folded", optional_argument, NULL, 'f'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"keep-libgcc", no_argument, NULL, 'k'},
                                          {"library-path", no_argument, NULL, 'l'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"pid", required_argument, NULL, 'p'},
                                          {"replace-libgcc", no_argument, NULL, 'R'},
                                          {"stacks", no_argument, NULL, 'S'},
                                          {"strict", no_argument, NULL, 's'},
                                          {"libunwind", no_argument, NULL, 'u'},
                                          {"top", required_argument, NULL, 't'},
                                          {0}};
  for (int option; (option = getopt_long(argc, argv, "+:ho:", options, NULL)) != -1;)
    if (!take_option(request, option, argv))
      return false;
  if (request->wants_help)
    return true;
  if (request->is_folded && (request->is_json || request->top_text != NULL))
    return refuse_usage("--folded cannot go with ", request->is_json ? "--json" : "--top");
  if (request->pid != 0)
    return optind == argc || refuse_usage("give --pid or a program, not both: ", argv[optind]);
  return optind < argc || refuse_usage("give a program to run, or --pid", "");
}

/* A copy of stdout, since the supervisor lets go of that. */
static FILE *open_path(const char *path) {
  return strcmp(path, "-") == 0 ? fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w")
                                : fopen(path, "we");
}

static bool open_output(struct throws_request *request) {
  request->output = request->pid != 0 ? stdout : stderr;
  if (request->output_path != NULL && (request->output = open_path(request->output_path)) == NULL)
    complain("cannot write %s: %s", request->output_path, strerror(errno));
  return request->output != NULL;
}

static void add_problems(const struct throws_request *request, struct throw_report *report,
                         const struct frame_namer *namers, size_t count) {
  struct arena *arena = &report->arena;
  if (report->lost_throws != 0)
    arena_add_line(arena, &report->problems,
                   "the recording is full; throws that are in the total, but at no site: %lu",
                   report->lost_throws);
  if (report->cut_throws != 0)
    arena_add_line(
        arena, &report->problems,
        "throws that are counted at their sites, but whose outer frames did not fit: %lu",
        report->cut_throws);
  if (report->unnamed_paths != 0)
    arena_add_line(arena, &report->problems,
                   "only the costliest calls were looked up, so a site that was inlined in many "
                   "places may have more throws; --top 0 looks up all");
  if (report->unshown_deaths != 0)
    arena_add_line(arena, &report->problems, "other children that crashed: %lu",
                   report->unshown_deaths);
  check_debug_directories(&(struct search_paths){.debug_directories = request->debug_directories},
                          arena, &report->problems);
  for (size_t i = 0; i < count; i++)
    add_naming_problems(&namers[i], arena, &report->problems);
}

static bool print_report(const struct throws_request *request, struct throw_report *report,
                         struct frame_namer *namers, size_t count) {
  FILE *output = request->output;
  const bool is_table = !request->is_json && !request->is_folded;
  const size_t limit = request->top != 0                       ? request->top
                       : is_table && request->top_text == NULL ? TABLE_SITES
                                                               : SIZE_MAX;
  static char buffer[BUFSIZ];
  setvbuf(stderr, buffer, _IOLBF, sizeof buffer);
  report->shows_few_sites = limit <= FEW_SITES;
  bool has_memory = true;
  for (size_t i = 0; i < count; i++)
    has_memory = has_memory && throw_report_add(report, &namers[i]);
  if (!has_memory || !throw_report_group(report)) {
    complain("cannot make the report: out of memory");
    return false;
  }
  /* What a tool will read on stderr must have nothing of ours around it. */
  const bool may_speak = is_table || output != stderr;
  if (request->pid == 0 && output != stderr)
    throws_print_endings(stderr, report, TABLE_SITES);
  if (is_table) {
    throws_print_endings(output, report, limit);
    throws_print_table(output, report, limit, request->shows_stacks);
  } else if (request->is_folded) {
    throws_print_folded(output, report, request->weighs_time);
  } else {
    throws_print_json(output, report, limit, request->shows_stacks);
  }
  add_problems(request, report, namers, count);
  fflush(output);
  if (may_speak)
    complain_of_each("", report->problems);
  if (is_table)
    throws_print_summary(output, report);
  else if (request->is_json)
    throws_finish_json(output, report->problems);
  const bool is_written = fflush(output) == 0 && !ferror(output);
  if (!is_written)
    complain("cannot write the report: %s", strerror(errno));
  return is_written || output == stderr;
}

static int report_on_process(struct throws_request *request) {
  struct running_recordings found = {0};
  uncoil_error error;
  const char *misses = why_process_misses_uncoil(&request->arena, (int)request->pid);
  if (!read_running_recordings((int)request->pid, &request->arena, &found, &error)) {
    complain("process %u: %s", request->pid, error.message);
    complain_of_each("", misses);
    return EXIT_FAILURE;
  }
  struct frame_namer namers[MAX_RECORDINGS];
  for (size_t i = 0; i < found.count; i++)
    namers[i] = (struct frame_namer){.snapshot = found.snapshots[i],
                                     .process_directory =
                                         arena_format(&request->arena, "/proc/%u", request->pid),
                                     .debug_directories = request->debug_directories};
  struct throw_report report = {.cpu_nanoseconds = found.cpu_nanoseconds, .problems = misses};
  return open_output(request) && print_report(request, &report, namers, found.count) ? EXIT_SUCCESS
                                                                                     : EXIT_FAILURE;
}

static void explain_unseen_death(struct throw_report *report, int number) {
  arena_add_line(&report->arena, &report->problems,
                 "the program died of %s, with no stack to show: %s",
                 signal_name(number, &report->arena),
                 number == SIGKILL ? "no handler can run for that signal"
                                   : "the signal was blocked, or the program's own handler had it");
}

/* A recording that nobody else has any longer need not be copied. */
static bool report_on_run(struct throws_request *request, const struct listener *listener, int id,
                          struct supervised_run run) {
  const struct recording *recording = listener->recording;
  struct frame_namer namer = {.snapshot = {recording, RECORDING_BYTES},
                              .listener = listener,
                              .debug_directories = request->debug_directories};
  struct throw_report report = {.cpu_nanoseconds = run.cpu_nanoseconds};
  struct shmid_ds segment;
  const bool is_shared = shmctl(id, IPC_STAT, &segment) == 0 && segment.shm_nattch > 1;
  if (recording->magic != RECORDING_MAGIC ||
      (is_shared && !snapshot_of_attached(recording, &request->arena, &namer.snapshot))) {
    complain("the program has overwritten the recording");
    return false;
  }
  if (recording->processes == 0)
    arena_add_line(&report.arena, &report.problems,
                   "the program did not load uncoil's recorder, so no throw was seen");
  else if (WIFSIGNALED(run.status) && recording->deaths[0] == 0)
    explain_unseen_death(&report, WTERMSIG(run.status));
  if (is_shared)
    arena_add_line(
        &report.arena, &report.problems,
        "%lu of the program's children still ran when it ended; later throws are not counted",
        segment.shm_nattch - 1);
  return print_report(request, &report, &namer, 1);
}

static int run_and_report(struct throws_request *request, char *const *command) {
  if (!launch_prepare(request->launch, command[0]) || !open_output(request))
    return LAUNCH_FAILED;
  int id, error;
  struct recording *recording = recording_create(&id, &error);
  if (recording == NULL ||
      setenv(RECORDING_VARIABLE, arena_format(&request->arena, RECORDING_PREFIX "%d", id), 1) !=
          0) {
    complain("cannot get System V shared memory for the recording: %s",
             strerror(recording == NULL ? error : errno));
    return LAUNCH_FAILED;
  }
  struct listener listener;
  struct supervised_run run;
  if (!throws_supervise(command, recording, &listener, &run))
    return LAUNCH_FAILED;
  const int code = WIFEXITED(run.status) ? WEXITSTATUS(run.status) : -1;
  if (recording->processes == 0 && (code == LAUNCH_CANNOT_EXECUTE || code == LAUNCH_NOT_FOUND))
    return code;
  const bool is_reported = report_on_run(request, &listener, id, run);
  return !is_reported && code == EXIT_SUCCESS ? LAUNCH_FAILED : throws_end_as(run.status);
}

int throws_command(int argc, char **argv) {
  struct throws_request request = {.launch.companion = CRASH_LIBRARY_NAME};
  if (!parse_options(argc, argv, &request))
    return LAUNCH_FAILED;
  if (request.wants_help)
    return print_help(usage) ? EXIT_SUCCESS : LAUNCH_FAILED;
  return request.pid != 0 ? report_on_process(&request) : run_and_report(&request, argv + optind);
}
