/* The names and source lines of `uncoil stack`, which are looked up once the process runs again. */
#include <stdlib.h>

#include "unwind/include/uncoil/lines.h"
#include "unwind/tools/cli/stack/stack_report.h"

struct namer {
  struct stack_report *report;
  uncoil_lines *lines; /* Null if there are to be none. */
  bool demangles;
};

static const char *keep(const struct namer *namer, const char *text) {
  return text != NULL ? arena_format(&namer->report->arena, "%s", text) : NULL;
}

static const char *shown_name(const struct namer *namer, const char *symbol) {
  char *demangled = namer->demangles ? uncoil_demangle(symbol) : NULL;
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

static void name_frame(const struct namer *namer, struct stack_frame *frame) {
  uncoil_location *location = &frame->location;
  if (!location->is_registered) {
    const uncoil_location *found =
        uncoil_process_locate(namer->report->process, location->address, !frame->is_interrupted);
    if (!found->is_registered) /* Or else it is newer than the frame. */
      *location = *found;
  }
  frame->demangled = shown_name(namer, location->function);
  if (namer->lines != NULL)
    add_source(namer, frame);
}

void stack_add_names(struct stack_report *report, bool demangles) {
  struct namer namer = {.report = report, .demangles = demangles};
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
