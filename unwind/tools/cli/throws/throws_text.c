/* `uncoil throws` for a reader: the table, and why a throw could not be caught. */
#include "unwind/core/base/text.h"
#include "unwind/include/uncoil/status.h"
#include "unwind/tools/cli/throws/throws_command.h"

enum { LONG_NAME = 64 };

const char *throws_function_text(const struct frame_name *name, struct arena *arena) {
  if (name->function != NULL)
    return name->function;
  return name->module != NULL
             ? arena_format(arena, "%s+0x%lx", text_base_name(name->module), name->address)
             : arena_format(arena, "0x%lx", name->address);
}

/* A long name without its template arguments, and then without its parameters. */
static const char *shortened(const char *name, struct arena *arena) {
  for (const char *pair = "<>()"; *pair != '\0' && strlen(name) > LONG_NAME; pair += 2) {
    char *brief = arena_allocate(arena, strlen(name) + 1, 1), *out = brief;
    int depth = 0;
    for (const char *at = name, *opening = name; brief != NULL && *at != '\0' && depth >= 0; at++) {
      if (*at == pair[0] && depth++ == 0) {
        opening = at;
      } else if (*at == pair[1] && --depth == 0) {
        const bool is_kept =
            at - opening < 8 || opening == name || text_after(opening, "(anon") != NULL;
        out = is_kept ? mempcpy(out, opening, (size_t)(at + 1 - opening))
                      : stpcpy(out, pair[0] == '<' ? "<...>" : "(...)");
      } else if (depth == 0) {
        *out++ = *at;
      }
    }
    if (brief != NULL && depth == 0) /* Not so in operator<. */
      name = brief;
  }
  return name;
}

static const char *site_text(const struct frame_name *name, bool is_brief, struct arena *arena) {
  const char *function = throws_function_text(name, arena);
  if (is_brief)
    function = shortened(function, arena);
  const char *file = name->file != NULL ? name->file : name->module;
  if (file != NULL && is_brief)
    file = text_base_name(file);
  if (name->file != NULL)
    return arena_format(arena, "%s at %s:%u", function, file, name->line);
  return name->function != NULL
             ? arena_format(arena, "%s (%s+0x%lx)", function, file, name->address)
             : function;
}

static const char *time_text(uint64_t nanoseconds, struct arena *arena) {
  static const char *const units[] = {"us", "ms", "s"};
  if (nanoseconds < 1000)
    return arena_format(arena, "%lu ns", nanoseconds);
  size_t unit = 0;
  for (; unit + 1 < COUNT_OF(units) && nanoseconds >= 1000000; unit++)
    nanoseconds /= 1000;
  return arena_format(arena, "%lu.%lu %s", nanoseconds / 1000, nanoseconds % 1000 / 100,
                      units[unit]);
}

static bool is_destructor(const struct frame_name *name) {
  return name->function != NULL &&
         (name->function[0] == '~' || strstr(name->function, "::~") != NULL);
}

/* No table says which of the functions in one frame is the noexcept one. */
static const char *noexcept_cause(const struct throw_path *path, struct arena *arena) {
  const char *names = NULL;
  for (const struct frame_name *name = path->ender; name != NULL; name = name->inlined_at) {
    const char *function = throws_function_text(name, arena);
    if (is_destructor(name))
      return arena_format(arena, "the destructor %s must not throw", function);
    names = names == NULL ? function : arena_format(arena, "%s or %s", names, function);
  }
  const bool has_callee = path->end_index > 0 && path->end_index < path->frame_count;
  const struct frame_name *callee = has_callee ? path_frame(path, path->end_index - 1) : NULL;
  while (callee != NULL && callee->inlined_at != NULL)
    callee = callee->inlined_at;
  if (callee != NULL && is_destructor(callee))
    return arena_format(arena,
                        "the destructor %s threw while another exception was leaving %s, or that "
                        "function is noexcept",
                        callee->function, names);
  return arena_format(arena, "%s is noexcept", names);
}

const char *throws_failure_cause(const struct throw_path *path, struct arena *arena) {
  if (!outcome_is_failure(path->outcome))
    return NULL;
  if (path->outcome == OUTCOME_NO_HANDLER || path->ender == NULL)
    return "there is no handler for it";
  if (path->outcome == OUTCOME_NOEXCEPT)
    return noexcept_cause(path, arena);
  const char *function = throws_function_text(path->ender, arena);
  if (path->outcome == OUTCOME_SPECIFICATION)
    return arena_format(arena, "the exception specification of %s forbids it", function);
  return arena_format(arena, "it cannot pass %s in %s: %s", function,
                      path->ender->module != NULL ? path->ender->module : "generated code",
                      uncoil_status_text(path->status));
}

static void print_stack(FILE *stream, const struct throw_path *path, const char *indent) {
  struct arena arena = {0};
  for (size_t i = 0; i < path->frame_count; i++) {
    const char *mark = i != path->end_index              ? ""
                       : path->outcome == OUTCOME_CAUGHT ? "  <- caught"
                                                         : "  <- stopped";
    for (const struct frame_name *name = path_frame(path, i); name != NULL;
         name = name->inlined_at) {
      print_safely(stream, "%s#%-2zu %s%s", indent, i, site_text(name, false, &arena),
                   name->inlined_at != NULL ? " [inlined]" : mark);
      putc('\n', stream);
    }
  }
  if (path->is_cut)
    fprintf(stream, "%s(the outer frames were not kept)\n", indent);
  arena_release(&arena);
}

static const char *plural(uint64_t count) {
  return count == 1 ? "" : "s";
}

void throws_print_failures(FILE *stream, const struct throw_report *report, size_t limit) {
  struct arena arena = {0};
  for (size_t i = 0; i < report->group_count && limit != 0; i++) {
    const struct throw_group *group = &report->groups[i];
    const struct throw_path *path = group->paths;
    if (!outcome_is_failure(path->outcome))
      continue;
    limit--;
    const char *fate = path->outcome == OUTCOME_SPECIFICATION ? "ended in std::unexpected"
                       : path->type.language == LANGUAGE_CXX || path->outcome == OUTCOME_NOEXCEPT
                           ? "ended in std::terminate"
                           : "was not caught";
    print_safely(stream, "uncoil throws: %s %s%s: %s", path->type.name, fate,
                 group->cost.throws == 1 ? ""
                                         : arena_format(&arena, " %lu times", group->cost.throws),
                 throws_failure_cause(path, &arena));
    putc('\n', stream);
    print_stack(stream, path, "  ");
    if (path->origin != NULL) {
      fputs("It was first thrown from:\n", stream);
      print_stack(stream, path->origin, "  ");
    }
    putc('\n', stream);
  }
  arena_release(&arena);
}

static const char *ending_text(const struct throw_path *path, struct arena *arena) {
  if (path->outcome == OUTCOME_FORCED)
    return "forced, so it has no handler";
  if (path->outcome == OUTCOME_UNKNOWN)
    return "not seen to reach a handler";
  if (path->ender == NULL)
    return "never caught";
  return arena_format(arena, "%s in %s", path->outcome == OUTCOME_CAUGHT ? "caught" : "stopped",
                      site_text(path->ender, true, arena));
}

static void print_group(FILE *stream, const struct throw_group *group, bool shows_stacks) {
  static const char indent[] = "                                 ";
  struct arena arena = {0};
  const struct throw_path *path = group->paths;
  const struct throw_cost cost = group->cost;
  const uint64_t tenths = cost.frames * 10 / cost.throws;
  const char *frames = tenths % 10 == 0 ? arena_format(&arena, "%lu", tenths / 10)
                                        : arena_format(&arena, "%lu.%lu", tenths / 10, tenths % 10);
  const bool has_ended = path->outcome != OUTCOME_FORCED && path->outcome != OUTCOME_UNKNOWN;
  print_safely(stream, "%10lu %10s %7s  %s", cost.throws,
               path->outcome == OUTCOME_CAUGHT ? time_text(cost.nanoseconds, &arena) : "-",
               has_ended ? frames : "-", path->type.name);
  fprintf(stream, "\n%s%s in ", indent, path->is_rethrow ? "rethrown" : "thrown");
  print_safely(stream, "%s", site_text(path->thrower, true, &arena));
  fprintf(stream, "\n%s", indent);
  print_safely(stream, "%s", ending_text(path, &arena));
  putc('\n', stream);
  for (; shows_stacks && path < group->paths + group->path_count; path++) {
    fprintf(stream, "    %lu throw%s", path->cost.throws, plural(path->cost.throws));
    if (path->outcome == OUTCOME_CAUGHT)
      fprintf(stream, ", %s", time_text(path->cost.nanoseconds, &arena));
    fputs(":\n", stream);
    print_stack(stream, path, "      ");
  }
  arena_release(&arena);
}

void throws_print_table(FILE *stream, const struct throw_report *report, size_t limit,
                        bool shows_stacks) {
  struct arena arena = {0};
  if (report->group_count != 0)
    fprintf(stream, "%10s %10s %7s  %s\n", "THROWS", "TIME", "FRAMES", "EXCEPTION");
  struct throw_cost rest = {0};
  for (size_t i = 0; i < report->group_count; i++) {
    if (i < limit) {
      print_group(stream, &report->groups[i], shows_stacks);
    } else {
      rest.throws += report->groups[i].cost.throws;
      rest.nanoseconds += report->groups[i].cost.nanoseconds;
    }
  }
  if (limit < report->group_count)
    fprintf(stream, "%10lu %10s %7s  at %zu other site%s: see --top\n", rest.throws,
            time_text(rest.nanoseconds, &arena), "", report->group_count - limit,
            plural(report->group_count - limit));
  const struct throw_cost total = report->total;
  fprintf(stream, "Total: %lu throw%s", total.throws, plural(total.throws));
  if (report->rethrows != 0)
    fprintf(stream, " (%lu rethrown)", report->rethrows);
  if (total.throws != 0)
    fprintf(stream, " across %lu frame%s in %s", total.frames, plural(total.frames),
            time_text(total.nanoseconds, &arena));
  if (report->cpu_nanoseconds != 0 && total.nanoseconds > report->cpu_nanoseconds)
    fprintf(stream, ", which includes waiting: the CPU time was %s",
            time_text(report->cpu_nanoseconds, &arena));
  else if (report->cpu_nanoseconds != 0)
    fprintf(stream, ", %.1f%% of %s of CPU time",
            100 * (double)total.nanoseconds / (double)report->cpu_nanoseconds,
            time_text(report->cpu_nanoseconds, &arena));
  putc('\n', stream);
  arena_release(&arena);
}
