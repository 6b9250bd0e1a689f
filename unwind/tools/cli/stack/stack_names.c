/* The names and source lines of `uncoil stack`, which are looked up once the process runs again. */
#include <stdlib.h>

#include "unwind/include/uncoil/lines.h"
#include "unwind/tools/cli/stack/stack_report.h"

enum { REMEMBERED_FRAMES = 1021 };

struct namer {
  struct stack_report *report;
  uncoil_lines *lines;                                /* Null if there are to be none. */
  const struct stack_frame *named[REMEMBERED_FRAMES]; /* By address: a recursion is named once. */
};

static const char *keep(const struct namer *namer, const char *text) {
  return text != NULL ? arena_format(&namer->report->arena, "%s", text) : NULL;
}

static const char *shown_name(const struct namer *namer, const char *symbol) {
  char *demangled = namer->report->has_raw_names ? NULL : uncoil_demangle(symbol);
  const char *shown = demangled != NULL ? keep(namer, demangled) : symbol;
  free(demangled);
  return shown;
}

static struct stack_place keep_place(const struct namer *namer, const uncoil_source_place *place) {
  const char *symbol = keep(namer, place->function);
  return (struct stack_place){symbol, shown_name(namer, symbol), keep(namer, place->file),
                              place->line, place->column};
}

static void add_source(const struct namer *namer, struct stack_frame *frame) {
  const uncoil_source_place *place =
      uncoil_lines_find(namer->lines, frame->location.address, !frame->is_interrupted);
  if (place == NULL)
    return;
  size_t count = 0;
  for (const uncoil_source_place *outer = place->inlined_at; outer != NULL;
       outer = outer->inlined_at)
    count++;
  frame->inlined = arena_allocate(&namer->report->arena, count, sizeof *frame->inlined);
  for (; place->inlined_at != NULL; place = place->inlined_at)
    if (frame->inlined != NULL)
      frame->inlined[frame->inlined_count++] = keep_place(namer, place);
  frame->place = keep_place(namer, place);
}

static bool copy_names(const struct stack_frame *named, struct stack_frame *frame) {
  if (named == NULL || named->location.address != frame->location.address ||
      named->is_interrupted != frame->is_interrupted)
    return false;
  frame->location = named->location;
  frame->demangled = named->demangled;
  frame->place = named->place;
  frame->inlined = named->inlined;
  frame->inlined_count = named->inlined_count;
  return true;
}

static void name_frame(struct namer *namer, struct stack_frame *frame) {
  uncoil_location *location = &frame->location;
  if (!location->is_registered) {
    const struct stack_frame **named = &namer->named[location->address % REMEMBERED_FRAMES];
    if (copy_names(*named, frame))
      return;
    *named = frame;
    const uncoil_location *found =
        uncoil_process_locate(namer->report->process, location->address, !frame->is_interrupted);
    if (!found->is_registered) /* Or else it is newer than the frame. */
      *location = *found;
  }
  frame->demangled = shown_name(namer, location->function);
  if (namer->lines != NULL)
    add_source(namer, frame);
}

void stack_add_names(struct stack_report *report) {
  struct namer namer = {.report = report};
  uncoil_error error;
  if (report->has_lines && (namer.lines = uncoil_lines_open(report->process, &error)) == NULL)
    report->problems = keep(&namer, error.message);
  for (size_t i = 0; i < report->stack_count; i++)
    for (size_t j = 0; j < report->stacks[i].frame_count; j++)
      name_frame(&namer, &report->stacks[i].frames[j]);
  uncoil_lines_close(namer.lines);
  const char *problems = uncoil_process_problems(report->process);
  if (problems != NULL)
    arena_add_line(&report->arena, &report->problems, "%s", problems);
}
