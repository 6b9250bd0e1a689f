/* Why a process died, and why a throw could not be caught. Each sentence says only what was seen, or
   what a table says. */
#include <string.h>
#include <unistd.h>

#include "unwind/tools/cli/stack/signal_name.h"
#include "unwind/tools/cli/throws/throws_print.h"
#include "unwind/tools/crash/hidden_handler.h"

/* The destructor that a stopped exception was leaving: in the last frame, or in its callee. */
static const struct frame_name *left_destructor(const struct throw_path *path, bool tries_callee) {
  for (const struct frame_name *name = path->ender; name != NULL; name = name->inlined_at)
    if (is_destructor(name))
      return name;
  if (!tries_callee || path->end_index == 0 || path->end_index >= path->stack.count)
    return NULL;
  const struct frame_name *callee = stack_frame_name(&path->stack, path->end_index - 1);
  while (callee->inlined_at != NULL)
    callee = callee->inlined_at;
  return is_destructor(callee) ? callee : NULL;
}

/* No table says which of the functions in one frame is the noexcept one. A call of a noexcept
   function looks the same, and the throw may then have ended further in. */
static const char *noexcept_cause(const struct throw_path *path, struct arena *arena) {
  const struct frame_name *destructor = left_destructor(path, path->during != NULL);
  const char *names = NULL;
  for (const struct frame_name *name = path->ender; name != NULL; name = name->inlined_at)
    names = names == NULL ? function_text(name, arena)
                          : arena_format(arena, "%s or %s", names, function_text(name, arena));
  if (path->type.language == LANGUAGE_RUST)
    return arena_format(arena, "it was not allowed to leave %s", names);
  if (path->during != NULL)
    return arena_format(arena, "it %s %s while another exception, %s, was unwinding the stack",
                        destructor != NULL ? "left the destructor" : "was stopped in",
                        destructor != NULL ? destructor->function : names, path->during);
  return destructor != NULL
             ? arena_format(arena, "the destructor %s must not throw", destructor->function)
             : arena_format(arena, "%s%s is noexcept", names,
                            path->is_seen_to_stop ? "" : ", or the function that it calls there,");
}

const char *failure_cause(const struct throw_path *path, struct arena *arena) {
  if (path->outcome == OUTCOME_TERMINATED)
    return arena_format(arena, "std::terminate was called in %s, while it was unwinding the stack",
                        function_text(path->ender, arena));
  if (!outcome_is_failure(path->outcome))
    return NULL;
  if (path->outcome == OUTCOME_NO_HANDLER || path->ender == NULL)
    return "there is no handler for it";
  if (path->outcome == OUTCOME_NOEXCEPT)
    return noexcept_cause(path, arena);
  const char *function = function_text(path->ender, arena);
  if (path->outcome == OUTCOME_SPECIFICATION)
    return arena_format(arena, "the exception specification of %s forbids it", function);
  return arena_format(arena, "it cannot pass %s in %s: %s", function,
                      path->ender->module != NULL ? path->ender->module : "generated code",
                      uncoil_status_text(path->status));
}

static const char *failure_text(const struct throw_path *path, uint64_t times,
                                struct arena *arena) {
  const char *fate = path->outcome == OUTCOME_SPECIFICATION ? "ended in std::unexpected"
                     : path->type.language == LANGUAGE_RUST ? "ended in an abort"
                     : path->type.language == LANGUAGE_CXX || path->outcome == OUTCOME_NOEXCEPT
                         ? "ended in std::terminate"
                         : "was not caught";
  return arena_format(arena, "%s%s: %s", fate,
                      times == 1 ? "" : arena_format(arena, " %lu times", times),
                      failure_cause(path, arena));
}

/* The function that called std::terminate, and if that is the library's, the program's before it. */
static const char *terminate_caller_text(const struct death *death, struct arena *arena) {
  const struct frame_name *caller = stack_frame_name(&death->stack, death->terminate_caller);
  while (caller->inlined_at != NULL && caller->function != NULL &&
         strstr(caller->function, "std::__terminate") != NULL)
    caller = caller->inlined_at;
  const struct frame_name *own =
      first_own_function(&death->stack, death->terminate_caller, LANGUAGE_CXX);
  if (own == NULL || own == caller)
    return site_text(caller, true, arena);
  return is_runtime_module(caller->module)
             ? arena_format(arena, "the runtime, under %s,", site_text(own, true, arena))
             : arena_format(arena, "%s, in %s,", function_text(caller, arena),
                            site_text(own, true, arena));
}

static const char *state_text(const struct death *death, const struct live_exception *exception,
                              struct arena *arena) {
  const struct throw_path *path = &exception->path;
  if (outcome_is_failure(path->outcome))
    return exception->terminates || path->type.language != LANGUAGE_CXX
               ? failure_text(path, 1, arena)
               : arena_format(arena, "could not be caught: %s", failure_cause(path, arena));
  const char *handler =
      exception->handler != NULL ? site_text(exception->handler, true, arena) : NULL;
  const char *state =
      handler == NULL
          ? path->outcome == OUTCOME_UNKNOWN ? "had no handler yet" : "was unwinding the stack"
      : exception->has_landed ? arena_format(arena, "was being handled in %s", handler)
                              : arena_format(arena, "was unwinding to its handler in %s", handler);
  if (!exception->terminates || death->terminate_caller == 0)
    return state;
  return arena_format(
      arena, "ended in std::terminate: %s called that while the exception %s%s",
      terminate_caller_text(death, arena), state,
      path->during != NULL
          ? arena_format(arena, "; another exception, %s, was unwinding the stack", path->during)
          : "");
}

static void print_exception(FILE *stream, const struct throw_path *path, const char *state,
                            const char *what) {
  print_safely(stream, "uncoil throws: %s %s", path->type.name, state);
  putc('\n', stream);
  print_path_stack(stream, path, "  ");
  if (what != NULL) {
    print_safely(stream, "  what(): %s", what);
    putc('\n', stream);
  }
  if (path->origin != NULL) {
    fputs("It was first thrown from:\n", stream);
    print_path_stack(stream, path->origin, "  ");
  }
  putc('\n', stream);
}

static void print_death(FILE *stream, const struct death *death, struct arena *arena) {
  const struct recorded_death *recorded = death->recorded;
  fprintf(stream, "uncoil throws: process %d ", recorded->process);
  if (recorded->signal != 0)
    fprintf(stream, "died of %s", signal_name(recorded->signal, arena));
  else
    fputs("exited from its terminate handler", stream);
  if (signal_is_fault(recorded->signal, recorded->signal_code))
    fprintf(stream, " at address 0x%lx", recorded->fault_address);
  if (recorded->sender != 0 && recorded->sender != recorded->process &&
      recorded->sender != getpid())
    fprintf(stream, " from process %d", recorded->sender);
  print_safely(stream, ", in thread %d (%.*s)", recorded->thread, THREAD_NAME_BYTES,
               recorded->thread_name);
  putc('\n', stream);
  print_named_stack(stream, &death->stack, "  ", SIZE_MAX, "");
  putc('\n', stream);
  for (size_t i = 0; i < death->exception_count; i++) {
    const struct live_exception *exception = &death->exceptions[i];
    struct throw_path path = exception->path;
    if (path.outcome == OUTCOME_CAUGHT && !exception->has_landed)
      path.outcome = OUTCOME_UNFINISHED;
    print_exception(stream, &path, state_text(death, exception, arena), exception->what);
  }
}

static uint64_t throws_shown_with_deaths(const struct throw_report *report,
                                         const struct throw_group *group) {
  uint64_t count = 0;
  for (const struct death *death = report->deaths; death < report->deaths + report->death_count;
       death++)
    for (size_t i = 0; i < death->exception_count; i++)
      for (size_t j = 0; j < group->path_count; j++)
        count += group->paths[j].reference == death->exceptions[i].path.reference;
  return count;
}

void throws_print_endings(FILE *stream, const struct throw_report *report, size_t limit) {
  struct arena arena = {0};
  for (size_t i = 0; i < report->group_count && limit != 0; i++) {
    const struct throw_group *group = &report->groups[i];
    const struct throw_path *path = group->paths;
    if (!outcome_is_failure(path->outcome) ||
        throws_shown_with_deaths(report, group) >= group->cost.throws)
      continue;
    limit--;
    print_exception(stream, path, failure_text(path, group->cost.throws, &arena), NULL);
  }
  for (size_t i = 0; i < report->death_count; i++)
    print_death(stream, &report->deaths[i], &arena);
  arena_release(&arena);
}
