/* `uncoil throws` for a reader: the table, and whether uncoil helps. */
#include "unwind/tools/cli/throws/throws_print.h"

static const char *plural(uint64_t count) {
  return count == 1 ? "" : "s";
}

static const char *place_text(const struct frame_name *name, enum lua_part lua,
                              struct arena *arena) {
  return arena_format(arena, "%s%s%s", lua == LUA_CERTAINLY ? "Lua code, under " : "",
                      site_text(name, true, arena),
                      lua == LUA_PERHAPS ? ", or in the Lua code that it runs" : "");
}

static const char *ending_text(const struct throw_path *path, struct arena *arena) {
  if (path->outcome == OUTCOME_FORCED)
    return "forced, so it has no handler";
  if (path->outcome == OUTCOME_UNKNOWN)
    return "its process died in the search for a handler";
  if (path->ender == NULL)
    return "never caught";
  return arena_format(arena, "%s in %s",
                      path->outcome == OUTCOME_CAUGHT       ? "caught"
                      : path->outcome == OUTCOME_UNFINISHED ? "did not reach its handler"
                      : path->outcome == OUTCOME_TERMINATED ? "stopped by std::terminate"
                                                            : "stopped",
                      place_text(path->ender, path->ended_in_lua, arena));
}

static void print_group(FILE *stream, const struct throw_group *group, bool shows_stacks) {
  static const char indent[] = "                                 ";
  struct arena arena = {0};
  const struct throw_path *path = group->paths;
  const struct throw_cost cost = group->cost;
  const uint64_t tenths = cost.frames * 10 / cost.throws;
  const char *frames = tenths % 10 == 0 ? arena_format(&arena, "%lu", tenths / 10)
                                        : arena_format(&arena, "%lu.%lu", tenths / 10, tenths % 10);
  const bool has_ended = path->outcome < OUTCOME_FORCED;
  print_safely(stream, "%10lu %10s %7s  %s", cost.throws,
               path->outcome == OUTCOME_CAUGHT ? time_text(cost.nanoseconds, &arena) : "-",
               has_ended ? frames : "-", path->type.name);
  fprintf(stream, "\n%s%s in ", indent, path->is_rethrow ? "rethrown" : "thrown");
  print_safely(stream, "%s", place_text(path->thrower, path->thrown_in_lua, &arena));
  fprintf(stream, "\n%s", indent);
  print_safely(stream, "%s", ending_text(path, &arena));
  putc('\n', stream);
  for (; shows_stacks && path < group->paths + group->path_count; path++) {
    fprintf(stream, "    %lu throw%s", path->cost.throws, plural(path->cost.throws));
    if (path->outcome == OUTCOME_CAUGHT)
      fprintf(stream, ", %s", time_text(path->cost.nanoseconds, &arena));
    fputs(":\n", stream);
    print_path_stack(stream, path, "      ");
  }
  arena_release(&arena);
}

void throws_print_table(FILE *stream, const struct throw_report *report, size_t limit,
                        bool shows_stacks) {
  struct arena arena = {0};
  if (report->group_count != 0)
    fprintf(stream, "%10s %10s %7s  %s\n", "THROWS", "TIME", "FRAMES", "EXCEPTION");
  struct throw_cost rest = report->unnamed;
  for (size_t i = 0; i < report->group_count; i++) {
    if (i < limit) {
      print_group(stream, &report->groups[i], shows_stacks);
    } else {
      rest.throws += report->groups[i].cost.throws;
      rest.nanoseconds += report->groups[i].cost.nanoseconds;
    }
  }
  const uint64_t others =
      (limit < report->group_count ? report->group_count - limit : 0) + report->unnamed_paths;
  if (others != 0)
    fprintf(stream, "%10lu %10s %7s  at %s%lu other site%s: see --top\n", rest.throws,
            time_text(rest.nanoseconds, &arena), "", report->unnamed_paths != 0 ? "up to " : "",
            others, plural(others));
  arena_release(&arena);
}

static uint64_t program_nanoseconds(const struct throw_report *report) {
  return report->cpu_nanoseconds > report->recorder_nanoseconds
             ? report->cpu_nanoseconds - report->recorder_nanoseconds
             : report->cpu_nanoseconds;
}

double saved_share(const struct throw_report *report) {
  const struct saving *saving = &report->saving;
  return saving->is_unknown || report->cpu_nanoseconds == 0
             ? -1
             : saving->nanoseconds / (saving->nanoseconds + (double)program_nanoseconds(report));
}

static void print_saving(FILE *stream, const struct throw_report *report, struct arena *arena) {
  const struct saving *saving = &report->saving;
  if (saving->is_unknown) {
    fprintf(stream, "What uncoil saves is unknown: the system has no %s but uncoil's to time.\n",
            saving->unwinder);
    return;
  }
  fprintf(stream, "On %s, the program's own unwinder, they would take about %s.\n",
          saving->unwinder,
          time_text(report->total.nanoseconds + (uint64_t)saving->nanoseconds, arena));
  const double share = saved_share(report);
  if (share >= 0)
    fprintf(stream, "uncoil saves %s %.0f%% of the run's CPU time: %s in place of %s.\n",
            share < 0.01 ? "less than" : "about", share < 0.01 ? 1 : 100 * share,
            time_text(program_nanoseconds(report), arena),
            time_text(program_nanoseconds(report) + (uint64_t)saving->nanoseconds, arena));
}

void throws_print_summary(FILE *stream, const struct throw_report *report) {
  struct arena arena = {0};
  const char *advice = report->saving.advice;
  for (const char *line; (line = arena_take_item(&arena, &advice, "\n")) != NULL;) {
    print_safely(stream, "%s", line);
    putc('\n', stream);
  }
  const struct throw_cost total = report->total;
  fprintf(stream, "Total: %lu throw%s", total.throws, plural(total.throws));
  if (report->rethrows != 0)
    fprintf(stream, " (%lu rethrown)", report->rethrows);
  if (total.nanoseconds != 0)
    fprintf(stream, " across %lu frame%s in %s on uncoil", total.frames, plural(total.frames),
            time_text(total.nanoseconds, &arena));
  fputs(".\n", stream);
  if (report->saving.unwinder != NULL && total.nanoseconds != 0)
    print_saving(stream, report, &arena);
  arena_release(&arena);
}
