/* uncoil stack: every thread's frames, from a process or a core. */
#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "unwind/jit/provider.h"
#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/stack/stack_report.h"
#include "unwind/tools/process/registered.h"

enum { STACKS_WHOLE = 0, STACKS_PARTIAL = 1, STACKS_UNAVAILABLE = 2 };
/* More than an overflowed 8 MiB stack holds. */
enum { DEFAULT_MAX_FRAMES = 1000000 };

static const char usage[] =
    "usage: uncoil stack [OPTION...] PID\n"
    "       uncoil stack [OPTION...] --core FILE\n"
    "Prints the stack of every thread of a process or a core file, which may be compressed with "
    "zstd.\n"
    "\n"
    "  --json             print JSON, for tools\n"
    "  --lines            add source files, lines and inlined calls (needs libdw)\n"
    "  --raw              do not demangle C++ and Rust names\n"
    "  --max-frames N     stop each stack after N frames (default 1000000)\n"
    "  --debug-dir DIRS   look for debug files in DIRS, separated by colons\n"
    "                     (default /usr/lib/debug)\n"
    "  --executable FILE  the program's file, if it has moved\n"
    "  --sysroot DIR      take the process's files from under DIR\n"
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
  bool wants_json, wants_lines, wants_raw_names, wants_help;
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

static bool add_frame(struct stack_report *report, struct thread_stack *stack,
                      const uncoil_cursor *cursor, bool wants_cfa) {
  struct stack_frame *frames =
      arena_grow(&report->arena, stack->frames, stack->frame_count, sizeof *frames);
  if (frames == NULL)
    return false;
  stack->frames = frames;
  struct stack_frame *frame = &frames[stack->frame_count++];
  const uncoil_registers *registers = uncoil_cursor_registers(cursor);
  *frame = (struct stack_frame){.location.address = uncoil_cursor_address(cursor),
                                .sp = uncoil_cursor_sp(cursor),
                                .cfa = wants_cfa ? uncoil_cursor_cfa(cursor) : 0,
                                .found_by = uncoil_cursor_found_by(cursor),
                                .is_interrupted = registers->interrupted != 0};
  /* Symbols can wait until the process runs again, but registered code may be gone by then. */
  struct registered registered;
  if (registered_find(report->process, lookup_address(registers), &registered)) {
    uncoil_location *location = &frame->location;
    *location = *uncoil_process_locate(report->process, location->address, !frame->is_interrupted);
    if (registered.kind == CODE_PROVIDER)
      location->function = registered_frame_name(report->process, &registered, registers);
    if (location->function != NULL)
      location->function = arena_format(&report->arena, "%s", location->function);
  }
  return true;
}

static const char *provider_problem(uncoil_process *process, uint64_t address) {
  struct registered found;
  if (registered_find(process, address, &found) && provider_chain_address(&found.code) != 0)
    return "the frame provider's chain has no context for this frame";
  return "the next frame is known only to a frame provider, which cannot run outside its process";
}

/* Whether an address is in no file, in a process that has HotSpot. */
static bool may_be_java(const uncoil_process *process, uint64_t address) {
  bool has_jvm = false;
  const uncoil_module *module;
  for (size_t i = 0; (module = uncoil_process_module(process, i)) != NULL; i++) {
    if (address >= module->start && address < module->end)
      return false;
    has_jvm |= strstr(module->path, "/libjvm.so") != NULL;
  }
  return has_jvm;
}

/* Returns why the walk stopped short of the end, or null. */
static const char *walk_thread(struct stack_report *report, struct thread_stack *stack,
                               const struct stack_request *request) {
  uncoil_cursor cursor;
  if (uncoil_cursor_init_target(&cursor, &stack->thread->registers,
                                uncoil_process_target(report->process)) != UNCOIL_OK)
    return stack->thread->problem;
  uncoil_status status = UNCOIL_OK;
  while (status == UNCOIL_OK) {
    if (stack->frame_count == (size_t)request->max_frames)
      return "there are more frames than --max-frames allows";
    status = add_frame(report, stack, &cursor, request->wants_json) ? uncoil_cursor_step(&cursor)
                                                                    : UNCOIL_NO_MEMORY;
  }
  if (status == UNCOIL_END_OF_STACK)
    return NULL;
  const uint64_t address = lookup_address(uncoil_cursor_registers(&cursor));
  if (status == UNCOIL_PROVIDER_FAILED)
    return provider_problem(report->process, address);
  const uncoil_target *target = uncoil_process_target(report->process);
  if (target->find_fde(target->data, address, &(uncoil_fde_location){0}) ==
      UNCOIL_UNREADABLE_MEMORY)
    return "the file with this code's unwind table is missing";
  if (stack->thread->problem != NULL)
    return stack->thread->problem;
  if (status == UNCOIL_NO_TABLE && may_be_java(report->process, address))
    return "no unwind table covers the address; compiled Java needs -XX:+PreserveFramePointer";
  return uncoil_status_text(status);
}

static bool walk_threads(struct stack_report *report, const struct stack_request *request,
                         uncoil_error *error) {
  if (!uncoil_process_stop(report->process, error))
    return false;
  while (uncoil_process_thread(report->process, report->stack_count) != NULL)
    report->stack_count++;
  report->stacks = arena_allocate(&report->arena, report->stack_count, sizeof *report->stacks);
  for (size_t i = 0; report->stacks != NULL && i < report->stack_count; i++) {
    struct thread_stack *stack = &report->stacks[i];
    stack->thread = uncoil_process_thread(report->process, i);
    stack->cut_short = walk_thread(report, stack, request);
  }
  uncoil_process_resume(report->process);
  return report->stacks != NULL || report_error(error, ENOMEM, "out of memory");
}

/* Were we suspended from the terminal, the process would stay stopped with us. */
static bool walk_without_suspending(struct stack_report *report,
                                    const struct stack_request *request, uncoil_error *error) {
  sigset_t suspend, before;
  sigemptyset(&suspend);
  sigaddset(&suspend, SIGTSTP);
  sigprocmask(SIG_BLOCK, &suspend, &before);
  const bool is_walked = walk_threads(report, request, error);
  sigprocmask(SIG_SETMASK, &before, NULL);
  return is_walked;
}

static int print_report(struct stack_report *report, const struct stack_request *request) {
  report->has_lines = request->wants_lines;
  stack_add_names(report, !request->wants_raw_names);
  if (request->wants_json)
    stack_print_json(report);
  else
    stack_print_text(report);
  if (!finish_output())
    return STACKS_UNAVAILABLE;
  return stack_print_problems(report) ? STACKS_PARTIAL : STACKS_WHOLE;
}

static int show_stacks(struct stack_report *report, const struct stack_request *request) {
  uncoil_error error;
  report->process = request->core != NULL
                        ? uncoil_process_open_core(request->core, &request->options, &error)
                        : uncoil_process_open(request->pid, &request->options, &error);
  int status = STACKS_UNAVAILABLE;
  if (report->process != NULL && walk_without_suspending(report, request, &error))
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
