/* `uncoil throws` for other tools: JSON, and folded stacks. */
#include "unwind/tools/cli/throws/throws_print.h"

static void print_member(FILE *stream, const char *key, const char *text) {
  fprintf(stream, ", \"%s\": ", key);
  print_json_text(stream, text);
}

static const char *json_flag(bool flag) {
  return flag ? "true" : "false";
}

static void print_name(FILE *stream, const struct frame_name *name) {
  if (name == NULL) {
    fputs("null", stream);
    return;
  }
  fputs("{\"function\": ", stream);
  print_json_text(stream, name->function);
  print_member(stream, "file", name->file);
  if (name->file != NULL)
    fprintf(stream, ", \"line\": %u", name->line);
  else
    print_member(stream, "line", NULL);
  fprintf(stream, ", \"inlined\": %s", json_flag(name->inlined_at != NULL));
  print_member(stream, "module", name->module);
  fprintf(stream, ", \"address\": \"0x%lx\"}", name->address);
}

static void print_cost(FILE *stream, struct throw_cost cost) {
  fprintf(stream, "\"count\": %lu, \"frames_crossed\": %lu, \"nanoseconds\": %lu", cost.throws,
          cost.frames, cost.nanoseconds);
}

static void print_frames(FILE *stream, const char *key, const struct named_stack *stack) {
  fprintf(stream, ", \"%s\": [", key);
  for (size_t i = 0; i < stack->count; i++) {
    const struct frame_name *innermost = stack_frame_name(stack, i);
    for (const struct frame_name *name = innermost; name != NULL; name = name->inlined_at) {
      fputs(i == 0 && name == innermost ? "\n      " : ",\n      ", stream);
      print_name(stream, name);
    }
  }
  putc(']', stream);
}

static void print_path(FILE *stream, const struct throw_path *path) {
  putc('{', stream);
  print_cost(stream, path->cost);
  fprintf(stream, ", \"cut_short\": %s", json_flag(path->stack.is_cut));
  print_frames(stream, "frames", &path->stack);
  if (path->origin != NULL)
    print_frames(stream, "first_frames", &path->origin->stack);
  putc('}', stream);
}

static void print_site(FILE *stream, const struct throw_group *group, bool shows_stacks) {
  static const char *const outcomes[] = {
      [OUTCOME_CAUGHT] = "caught",        [OUTCOME_UNKNOWN] = "unknown",
      [OUTCOME_FORCED] = "forced",        [OUTCOME_NO_HANDLER] = "no-handler",
      [OUTCOME_NOEXCEPT] = "noexcept",    [OUTCOME_SPECIFICATION] = "specification",
      [OUTCOME_BAD_FRAME] = "bad-frame",  [OUTCOME_UNFINISHED] = "unfinished",
      [OUTCOME_TERMINATED] = "terminated"};
  const struct throw_path *path = group->paths;
  struct arena arena = {0};
  putc('{', stream);
  print_cost(stream, group->cost);
  print_member(stream, "type", path->type.name);
  fprintf(stream, ", \"rethrow\": %s", json_flag(path->is_rethrow));
  print_member(stream, "outcome", outcomes[path->outcome]);
  print_member(stream, "cause", failure_cause(path, &arena));
  fputs(",\n   \"thrown_at\": ", stream);
  print_name(stream, path->thrower);
  fputs(",\n   \"ended_at\": ", stream);
  print_name(stream, path->ender);
  if (path->thrown_in_lua != LUA_NONE || path->ended_in_lua != LUA_NONE)
    fprintf(stream, ",\n   \"thrown_in_lua\": %s, \"ended_in_lua\": %s",
            json_flag(path->thrown_in_lua != LUA_NONE),
            path->ended_in_lua == LUA_PERHAPS ? "null" : json_flag(path->ended_in_lua != LUA_NONE));
  if (shows_stacks || outcome_is_failure(path->outcome) || path->outcome >= OUTCOME_UNFINISHED) {
    fputs(",\n   \"stacks\": [", stream);
    for (size_t i = 0; i < group->path_count; i++) {
      fputs(i == 0 ? "\n    " : ",\n    ", stream);
      print_path(stream, &path[i]);
    }
    putc(']', stream);
  }
  putc('}', stream);
  arena_release(&arena);
}

static void print_lines(FILE *stream, const char *key, const char *lines) {
  struct arena arena = {0};
  fprintf(stream, ",\n \"%s\": [", key);
  const char *line;
  for (size_t i = 0; (line = arena_take_item(&arena, &lines, "\n")) != NULL; i++) {
    fputs(i == 0 ? "\n  " : ",\n  ", stream);
    print_json_text(stream, line);
  }
  putc(']', stream);
  arena_release(&arena);
}

static void print_death(FILE *stream, const struct death *death) {
  const struct recorded_death *recorded = death->recorded;
  struct named_stack stack = death->stack;
  stack.count = stack.count < RECORDED_FRAMES ? stack.count : RECORDED_FRAMES;
  fprintf(stream, "{\"pid\": %d, \"thread\": %d, \"signal\": %d, \"cut_short\": %s",
          recorded->process, recorded->thread, recorded->signal,
          json_flag(stack.is_cut || stack.count != death->stack.count));
  print_frames(stream, "frames", &stack);
  fputs(",\n   \"exceptions\": [", stream);
  for (size_t i = 0; i < death->exception_count; i++) {
    const struct live_exception *exception = &death->exceptions[i];
    fprintf(stream, "%s\n    {\"in_handler\": %s", i == 0 ? "" : ",",
            json_flag(exception->has_landed && !outcome_is_failure(exception->path.outcome)));
    print_member(stream, "type", exception->path.type.name);
    print_member(stream, "what", exception->what);
    fputs(", \"thrown_at\": ", stream);
    print_name(stream, exception->path.thrower);
    print_frames(stream, "frames", &exception->path.stack);
    putc('}', stream);
  }
  fputs("]}", stream);
}

static void print_saving(FILE *stream, const struct throw_report *report) {
  fputs(",\n \"without_uncoil\": ", stream);
  if (report->saving.unwinder == NULL || saved_share(report) < 0)
    fputs("null", stream);
  else
    fprintf(stream, "{\"unwinder\": \"%s\", \"nanoseconds\": %lu, \"saved_share\": %.4f}",
            report->saving.unwinder,
            report->total.nanoseconds + (uint64_t)report->saving.nanoseconds, saved_share(report));
  print_lines(stream, "advice", report->saving.advice);
}

void throws_print_json(FILE *stream, const struct throw_report *report, size_t limit,
                       bool shows_stacks) {
  fputs("{\"total\": {", stream);
  print_cost(stream, report->total);
  fprintf(stream,
          ", \"rethrows\": %lu, \"without_site\": %lu, \"cut_short\": %lu, "
          "\"cpu_nanoseconds\": %lu}",
          report->rethrows, report->lost_throws, report->cut_throws, report->cpu_nanoseconds);
  print_saving(stream, report);
  fputs(",\n \"deaths\": [", stream);
  for (size_t i = 0; i < report->death_count; i++) {
    fputs(i == 0 ? "\n  " : ",\n  ", stream);
    print_death(stream, &report->deaths[i]);
  }
  fputs("],\n \"sites\": [", stream);
  for (size_t i = 0; i < report->group_count && i < limit; i++) {
    fputs(i == 0 ? "\n  " : ",\n  ", stream);
    print_site(stream, &report->groups[i], shows_stacks);
  }
  putc(']', stream);
}

void throws_finish_json(FILE *stream, const char *problems) {
  print_lines(stream, "problems", problems);
  fputs("}\n", stream);
}

/* A semicolon, as in Rust's [u8; 4], would begin another frame. */
static void print_folded_name(FILE *stream, const char *name) {
  for (;; name++) {
    const int length = (int)strcspn(name, ";");
    print_safely(stream, "%.*s", length, name);
    if (*(name += length) == '\0')
      return;
    putc(',', stream);
  }
}

static void fold_frame(FILE *stream, const struct frame_name *name, struct arena *arena) {
  if (name->inlined_at != NULL)
    fold_frame(stream, name->inlined_at, arena);
  print_folded_name(stream, function_text(name, arena));
  putc(';', stream);
}

/* From the outermost function to the one that called the runtime, then the type. */
static void fold_path(FILE *stream, const struct throw_path *path) {
  struct arena arena = {0};
  const size_t innermost = path->type.language == LANGUAGE_CXX ? 1 : 0;
  if (path->stack.is_cut)
    fputs("[not kept];", stream);
  for (size_t i = path->stack.count; i-- > innermost;)
    fold_frame(stream, stack_frame_name(&path->stack, i), &arena);
  print_folded_name(stream, path->type.name);
  arena_release(&arena);
}

void throws_print_folded(FILE *stream, const struct throw_report *report, bool weighs_time) {
  for (size_t i = 0; i < report->group_count; i++) {
    const struct throw_group *group = &report->groups[i];
    for (const struct throw_path *path = group->paths; path < group->paths + group->path_count;
         path++) {
      fold_path(stream, path);
      fprintf(stream, " %lu\n", weighs_time ? path->cost.nanoseconds : path->cost.throws);
    }
  }
  if (report->lost_throws != 0 && !weighs_time)
    fprintf(stream, "[not kept] %lu\n", report->lost_throws);
}
