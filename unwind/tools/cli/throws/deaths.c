#include "unwind/tools/cli/throws/deaths.h"

#include <signal.h>
#include <string.h>

/* A terminate handler and a signal handler may lie above the call, but hardly more frames. */
enum { SEARCHED_FRAMES = 64 };

static size_t find_terminate_caller(const struct named_stack *stack) {
  size_t caller = 0;
  for (size_t i = 0; i + 1 < stack->count && i < SEARCHED_FRAMES; i++)
    if (is_terminating_function(stack_frame_name(stack, i)))
      caller = i + 1;
  return caller;
}

static bool read_exception(struct frame_namer *namer, const struct dying_exception *recorded,
                           struct live_exception *exception) {
  struct throw_path *path = &exception->path;
  struct throw_progress progress = recorded->last;
  if (!path_read(namer, progress.path, path))
    return false;
  if (path_is_terminate_handlers(path) &&
      !path_read(namer, (progress = recorded->earlier).path, path))
    return false;
  exception->asked_frame = recorded->asked_frame;
  exception->handler = path->ender;
  exception->has_landed = progress.has_landed != 0;
  if (path->is_rethrow && path->origin == NULL)
    path->origin = path_read_origin(namer, recorded->origin);
  if (recorded->has_what != 0)
    exception->what =
        arena_copy_text(&namer->arena, recorded->what, strnlen(recorded->what, WHAT_BYTES));
  return true;
}

/* With no search to its end, the frame that refused the exception is the last that was asked. */
static void stop_at_asked_frame(struct live_exception *exception) {
  struct throw_path *path = &exception->path;
  path->outcome = OUTCOME_NOEXCEPT;
  path->is_seen_to_stop = true;
  path->ender = name_frame(path->stack.namer, exception->asked_frame, false);
  for (size_t i = path->stack.count; i-- > 0;)
    if (path->stack.frames[i] == exception->asked_frame)
      path->end_index = i;
}

static void judge_newest(struct death *death) {
  struct live_exception *newest = &death->exceptions[0];
  struct throw_path *path = &newest->path;
  const int signal = death->recorded->signal;
  newest->terminates = death->terminate_caller != 0 ||
                       ((signal == SIGABRT || signal == 0) && outcome_is_failure(path->outcome) &&
                        path->type.language == LANGUAGE_CXX);
  for (size_t i = 1; i < death->exception_count && path->during == NULL; i++)
    if (!death->exceptions[i].has_landed)
      path->during = death->exceptions[i].path.type.name;
  if (death->terminate_caller == 0)
    return;
  /* Clang's noexcept is a handler that terminates. GCC's is a gap in a table, or a cleanup. */
  const bool is_refused =
      is_refusing_function(stack_frame_name(&death->stack, death->terminate_caller - 1));
  if (path->outcome != OUTCOME_CAUGHT && path->outcome != OUTCOME_NOEXCEPT) {
    if (is_refused && !outcome_is_failure(path->outcome) && newest->asked_frame != 0)
      stop_at_asked_frame(newest);
  } else if (is_refused && newest->has_landed == (path->outcome == OUTCOME_CAUGHT)) {
    path_set_outcome(path, OUTCOME_NOEXCEPT);
    path->is_seen_to_stop = true;
  } else if (!newest->has_landed) {
    const struct frame_name *own =
        first_own_function(&death->stack, death->terminate_caller, LANGUAGE_CXX);
    newest->handler = path->outcome == OUTCOME_CAUGHT ? path->ender : NULL;
    path->outcome = OUTCOME_TERMINATED;
    path->ended_in_lua = LUA_NONE;
    path->ender = own != NULL ? own : stack_frame_name(&death->stack, death->terminate_caller);
    path->end_index = newest->handler != NULL ? path->end_index : SIZE_MAX;
  }
}

bool death_read(struct frame_namer *namer, uint32_t reference, struct death *death) {
  const struct recorded_item *item = snapshot_item(namer->snapshot, reference, ITEM_DEATH);
  if (item == NULL)
    return false;
  const struct recorded_death *recorded = (const void *)item->key;
  *death = (struct death){.recorded = recorded,
                          .stack = {namer, recorded->frames,
                                    item->word_count - sizeof *recorded / sizeof(uint64_t),
                                    recorded->is_cut != 0, recorded->signal != 0}};
  if (recorded->signal == SIGABRT || recorded->signal == 0)
    death->terminate_caller = find_terminate_caller(&death->stack);
  for (size_t i = 0; i < recorded->exception_count && i < DEATH_EXCEPTIONS; i++)
    death->exception_count +=
        read_exception(namer, &recorded->exceptions[i], &death->exceptions[death->exception_count]);
  if (death->exception_count != 0)
    judge_newest(death);
  /* GCC removes the handlers around a call that can only terminate, which then looks forbidden. */
  for (size_t i = 0; i < death->exception_count; i++) {
    struct throw_path *path = &death->exceptions[i].path;
    if (path->outcome == OUTCOME_NOEXCEPT && !death->exceptions[i].terminates) {
      path->outcome = OUTCOME_UNFINISHED;
      path->ender = death->exceptions[i].handler = NULL;
      path->end_index = SIZE_MAX;
    }
  }
  return recorded->signal != 0 || (death->exception_count != 0 && death->exceptions[0].terminates);
}
