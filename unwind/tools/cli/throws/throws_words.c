/* Names, times and stacks, as the report for a reader writes them. */
#include "unwind/core/base/text.h"
#include "unwind/tools/cli/stack/folds.h"
#include "unwind/tools/cli/throws/throws_print.h"

enum { LONG_NAME = 64 };

const char *function_text(const struct frame_name *name, struct arena *arena) {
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

const char *site_text(const struct frame_name *name, bool is_brief, struct arena *arena) {
  const char *function = function_text(name, arena);
  if (is_brief)
    function = shortened(function, arena);
  const char *file = name->file != NULL ? name->file : name->module;
  if (file != NULL && is_brief)
    file = text_base_name(file);
  if (name->file != NULL)
    return arena_format(arena, "%s at %s:%u", function, file, name->line);
  if (name->function != NULL && file == NULL)
    return arena_format(arena, "%s (generated code at 0x%lx)", function, name->address);
  return name->function != NULL
             ? arena_format(arena, "%s (%s+0x%lx)", function, file, name->address)
             : function;
}

const char *time_text(uint64_t nanoseconds, struct arena *arena) {
  static const char *const units[] = {"us", "ms", "s"};
  if (nanoseconds < 1000)
    return arena_format(arena, "%lu ns", nanoseconds);
  size_t unit = 0;
  for (; unit + 1 < COUNT_OF(units) && nanoseconds >= 1000000; unit++)
    nanoseconds /= 1000;
  return arena_format(arena, "%lu.%lu %s", nanoseconds / 1000, nanoseconds % 1000 / 100,
                      units[unit]);
}

void print_named_stack(FILE *stream, const struct named_stack *stack, const char *indent,
                       size_t marked, const char *mark) {
  struct arena arena = {0};
  uint64_t *likenesses = arena_allocate(&arena, stack->count, sizeof *likenesses);
  for (size_t i = 0; likenesses != NULL && i < stack->count; i++)
    likenesses[i] = i == marked ? ~stack->frames[i] : stack->frames[i];
  const struct fold *folds =
      likenesses != NULL ? find_folds(likenesses, stack->count, &arena) : NULL;
  for (size_t i = 0; i < stack->count; i++) {
    if (folds != NULL && folds[i].count != 0) {
      fprintf(stream, "%s    %s\n", indent, fold_text(&folds[i], i, &arena));
      i += folds[i].count - 1;
      continue;
    }
    for (const struct frame_name *name = stack_frame_name(stack, i); name != NULL;
         name = name->inlined_at) {
      print_safely(stream, "%s#%-2zu %s%s", indent, i, site_text(name, false, &arena),
                   name->inlined_at != NULL ? " [inlined]"
                   : i == marked            ? mark
                                            : "");
      putc('\n', stream);
    }
  }
  if (stack->is_cut)
    fprintf(stream, "%s(the outer frames were not kept)\n", indent);
  arena_release(&arena);
}

void print_path_stack(FILE *stream, const struct throw_path *path, const char *indent) {
  print_named_stack(stream, &path->stack, indent, path->end_index,
                    path->outcome == OUTCOME_CAUGHT       ? "  <- caught"
                    : path->outcome >= OUTCOME_UNFINISHED ? "  <- its handler"
                                                          : "  <- stopped");
}
