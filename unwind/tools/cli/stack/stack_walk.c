/* Takes the frames of threads, while they stand still. */
#include <errno.h>
#include <signal.h>

#include "unwind/jit/record.h"
#include "unwind/tools/cli/stack/stack_report.h"
#include "unwind/tools/process/registered.h"

static bool add_frame(struct stack_report *report, struct thread_stack *stack,
                      const uncoil_cursor *cursor) {
  struct stack_frame *frames =
      arena_grow(&report->arena, stack->frames, stack->frame_count, sizeof *frames);
  if (frames == NULL)
    return false;
  stack->frames = frames;
  struct stack_frame *frame = &frames[stack->frame_count++];
  const uncoil_registers *registers = uncoil_cursor_registers(cursor);
  *frame = (struct stack_frame){.location.address = uncoil_cursor_address(cursor),
                                .sp = uncoil_cursor_sp(cursor),
                                .cfa = report->has_cfas ? uncoil_cursor_cfa(cursor) : 0,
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
static const char *walk_thread(struct stack_report *report, struct thread_stack *stack) {
  uncoil_cursor cursor;
  if (uncoil_cursor_init_target(&cursor, &stack->thread->registers,
                                uncoil_process_target(report->process)) != UNCOIL_OK)
    return stack->thread->problem;
  uncoil_status status = UNCOIL_OK;
  while (status == UNCOIL_OK) {
    if (stack->frame_count == report->max_frames)
      return "there are more frames than --max-frames allows";
    status = add_frame(report, stack, &cursor) ? uncoil_cursor_step(&cursor) : UNCOIL_NO_MEMORY;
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

static bool walk_threads(struct stack_report *report, uncoil_error *error) {
  if (!uncoil_process_stop(report->process, error))
    return false;
  while (uncoil_process_thread(report->process, report->stack_count) != NULL)
    report->stack_count++;
  report->stacks = arena_allocate(&report->arena, report->stack_count, sizeof *report->stacks);
  for (size_t i = 0; report->stacks != NULL && i < report->stack_count; i++) {
    struct thread_stack *stack = &report->stacks[i];
    stack->thread = uncoil_process_thread(report->process, i);
    stack->cut_short = walk_thread(report, stack);
  }
  uncoil_process_resume(report->process);
  return report->stacks != NULL || report_error(error, ENOMEM, "out of memory");
}

/* Were we suspended from the terminal, the process would stay stopped with us. */
bool stack_take(struct stack_report *report, uncoil_error *error) {
  sigset_t suspend, before;
  sigemptyset(&suspend);
  sigaddset(&suspend, SIGTSTP);
  sigprocmask(SIG_BLOCK, &suspend, &before);
  const bool is_walked = walk_threads(report, error);
  sigprocmask(SIG_SETMASK, &before, NULL);
  return is_walked;
}
