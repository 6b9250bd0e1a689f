/* `uncoil stack --json`. Addresses are strings, since JSON's numbers do not hold 64 bits. */
#include <inttypes.h>
#include <stdio.h>

#include "unwind/tools/cli/stack_command.h"

/* The length of the character at `text` if it is well-formed UTF-8 (RFC 3629), or else 0. */
static size_t character_length(const unsigned char *text) {
  if (text[0] < 0x80)
    return 1;
  static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
  const size_t length = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
  uint32_t code = text[0] & (0xffU >> (length + 1));
  for (size_t i = 1; i < length; i++) {
    if ((text[i] & 0xc0) != 0x80)
      return 0;
    code = code << 6 | (text[i] & 0x3fU);
  }
  const bool is_valid = text[0] >= 0xc0 && text[0] < 0xf8 && code >= smallest[length] &&
                        code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return is_valid ? length : 0;
}

static void print_string(const char *text) {
  putchar('"');
  for (const unsigned char *at = (const unsigned char *)text; *at != '\0';) {
    const size_t length = character_length(at);
    if (length == 0)
      fputs("\\ufffd", stdout);
    else if (*at < ' ' || *at == 0x7f)
      printf("\\u%04x", *at);
    else if (*at == '"' || *at == '\\')
      printf("\\%c", *at);
    else
      fwrite_unlocked(at, 1, length, stdout);
    at += length != 0 ? length : 1;
  }
  putchar('"');
}

/* Each of these prints a member that is not its object's first. */
static void print_text(const char *key, const char *text) {
  printf(", \"%s\": %s", key, text == NULL ? "null" : "");
  if (text != NULL)
    print_string(text);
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

static void print_frame(const struct stack_frame *frame) {
  static const char *const methods[] = {[UNCOIL_FOUND_AT_START] = "start",
                                        [UNCOIL_FOUND_BY_TABLE] = "table",
                                        [UNCOIL_FOUND_BY_SIGNAL_CONTEXT] = "signal-context",
                                        [UNCOIL_FOUND_BY_PROVIDER] = "provider",
                                        [UNCOIL_FOUND_BY_FRAME_POINTER] = "frame-pointer",
                                        [UNCOIL_FOUND_BY_STACK_TOP] = "stack-top"};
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
  putchar('}');
}

static void print_thread(const struct thread_stack *stack) {
  printf("{\"id\": %d, \"signal\": %d", stack->thread->id, stack->thread->signal);
  print_text("name", stack->thread->name);
  print_flag("exited", stack->thread->has_exited);
  print_text("cut_short", stack->cut_short);
  fputs(", \"frames\": [", stdout);
  for (size_t i = 0; i < stack->frame_count; i++) {
    fputs(i == 0 ? "\n    " : ",\n    ", stdout);
    print_frame(&stack->frames[i]);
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
    print_thread(&report->stacks[i]);
  }
  fputs("],\n \"modules\": [", stdout);
  const uncoil_module *module;
  for (size_t i = 0; (module = uncoil_process_module(report->process, i)) != NULL; i++) {
    fputs(i == 0 ? "\n  " : ",\n  ", stdout);
    print_module(module);
  }
  fputs("],\n \"problems\": [", stdout);
  struct arena arena = {0};
  const char *lines = uncoil_process_problems(report->process), *line;
  for (size_t i = 0; (line = arena_take_item(&arena, &lines, "\n")) != NULL; i++) {
    fputs(i == 0 ? "\n  " : ",\n  ", stdout);
    print_string(line);
  }
  arena_release(&arena);
  puts("]}");
}
