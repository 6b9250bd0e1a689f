/* `uncoil stack --json`. Addresses are strings, since JSON's numbers do not hold 64 bits. */
#include <inttypes.h>
#include <stdio.h>

#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/stack/stack_report.h"

/* Each of these prints a member that is not its object's first. */
static void print_text(const char *key, const char *text) {
  printf(", \"%s\": ", key);
  print_json_text(stdout, text);
}

static void print_address(const char *key, uint64_t address, bool is_known) {
  if (is_known)
    printf(", \"%s\": \"0x%" PRIx64 "\"", key, address);
  else
    print_text(key, NULL);
}

static void print_flag(const char *key, bool flag) {
  printf(", \"%s\": %s", key, flag ? "true" : "false");
}

static void print_count(const char *key, uint32_t count) {
  if (count != 0)
    printf(", \"%s\": %" PRIu32, key, count);
  else
    print_text(key, NULL);
}

static void print_place(const struct stack_place *place) {
  print_text("file", place->file);
  print_count("line", place->line);
  print_count("column", place->column);
}

static void print_source(const struct stack_frame *frame) {
  print_place(&frame->place);
  fputs(", \"inlined\": [", stdout);
  for (size_t i = 0; i < frame->inlined_count; i++) {
    fputs(i == 0 ? "{\"function\": " : ", {\"function\": ", stdout);
    print_json_text(stdout, frame->inlined[i].demangled);
    print_text("symbol", frame->inlined[i].symbol);
    print_place(&frame->inlined[i]);
    putchar('}');
  }
  putchar(']');
}

static void print_frame(const struct stack_frame *frame, bool has_lines) {
  static const char *const methods[] = {[UNCOIL_FOUND_AT_START] = "start",
                                        [UNCOIL_FOUND_BY_TABLE] = "table",
                                        [UNCOIL_FOUND_BY_SIGNAL_CONTEXT] = "signal-context",
                                        [UNCOIL_FOUND_BY_PROVIDER] = "provider",
                                        [UNCOIL_FOUND_BY_FRAME_POINTER] = "frame-pointer",
                                        [UNCOIL_FOUND_BY_STACK_TOP] = "stack-top",
                                        [UNCOIL_FOUND_BY_CODE] = "code"};
  const uncoil_location *location = &frame->location;
  const uncoil_module *module = location->module;
  printf("{\"address\": \"0x%" PRIx64 "\"", location->address);
  print_text("function", frame->demangled);
  print_text("symbol", location->function);
  print_address("offset", location->offset, location->function != NULL);
  print_text("module", module != NULL ? module->path : NULL);
  print_address("module_address", location->address - (module != NULL ? module->load_bias : 0),
                module != NULL);
  print_text("section", location->section);
  print_address("sp", frame->sp, true);
  print_address("cfa", frame->cfa, frame->cfa != 0);
  print_text("found_by", methods[frame->found_by]);
  print_flag("interrupted", frame->is_interrupted);
  print_flag("registered", location->is_registered);
  if (has_lines)
    print_source(frame);
  putchar('}');
}

static void print_thread(const struct thread_stack *stack, bool has_lines) {
  printf("{\"id\": %d, \"signal\": %d", stack->thread->id, stack->thread->signal);
  print_text("name", stack->thread->name);
  print_flag("exited", stack->thread->has_exited);
  print_text("cut_short", stack->cut_short);
  fputs(", \"frames\": [", stdout);
  for (size_t i = 0; i < stack->frame_count; i++) {
    fputs(i == 0 ? "\n    " : ",\n    ", stdout);
    print_frame(&stack->frames[i], has_lines);
  }
  fputs("]}", stdout);
}

static void print_module(const uncoil_module *module) {
  printf("{\"start\": \"0x%" PRIx64 "\"", module->start);
  print_address("end", module->end, true);
  print_address("load_bias", module->load_bias, true);
  print_text("path", module->path);
  print_text("build_id", module->build_id);
  print_flag("deleted", module->is_deleted);
  putchar('}');
}

void stack_print_json(const struct stack_report *report) {
  fputs("{\"threads\": [", stdout);
  for (size_t i = 0; i < report->stack_count; i++) {
    fputs(i == 0 ? "\n  " : ",\n  ", stdout);
    print_thread(&report->stacks[i], report->has_lines);
  }
  fputs("],\n \"modules\": [", stdout);
  const uncoil_module *module;
  for (size_t i = 0; (module = uncoil_process_module(report->process, i)) != NULL; i++) {
    fputs(i == 0 ? "\n  " : ",\n  ", stdout);
    print_module(module);
  }
  fputs("],\n \"problems\": [", stdout);
  struct arena arena = {0};
  const char *lines = report->problems, *line;
  for (size_t i = 0; (line = arena_take_item(&arena, &lines, "\n")) != NULL; i++) {
    fputs(i == 0 ? "\n  " : ",\n  ", stdout);
    print_json_text(stdout, line);
  }
  arena_release(&arena);
  puts("]}");
}
