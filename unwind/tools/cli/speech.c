/* The messages and the escaping that the subcommands share. */
#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "unwind/core/base/escape.h"
#include "unwind/tools/cli/commands.h"

static const char *title = "uncoil";

void set_command_title(const char *text) {
  title = text;
}

void print_list_safely(FILE *stream, const char *format, va_list arguments) {
  char *text;
  if (vasprintf(&text, format, arguments) < 0) {
    fputs("(out of memory)", stream);
    return;
  }
  for (const char *at = text; *at != '\0';) {
    const size_t size = printable_size(at, SIZE_MAX);
    if (size == 0)
      fprintf(stream, "\\x%02x", (unsigned char)*at++);
    fwrite_unlocked(at, 1, size, stream);
    at += size;
  }
  free(text);
}

void print_safely(FILE *stream, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_list_safely(stream, format, arguments);
  va_end(arguments);
}

void print_json_text(FILE *stream, const char *text) {
  if (text == NULL) {
    fputs("null", stream);
    return;
  }
  putc('"', stream);
  while (*text != '\0') {
    uint32_t character;
    const size_t size = utf8_decode(text, SIZE_MAX, &character);
    if (size == 0)
      fputs("\\ufffd", stream);
    else if (character_is_control(character))
      fprintf(stream, "\\u%04x", character);
    else if (character == '"' || character == '\\')
      fprintf(stream, "\\%c", *text);
    else
      fwrite_unlocked(text, 1, size, stream);
    text += size != 0 ? size : 1;
  }
  putc('"', stream);
}

void complain(const char *format, ...) {
  fflush(stdout);
  fprintf(stderr, "%s: ", title);
  va_list arguments;
  va_start(arguments, format);
  print_list_safely(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
}

void complain_of_each(const char *prefix, const char *lines) {
  struct arena arena = {0};
  for (const char *line; (line = arena_take_item(&arena, &lines, "\n")) != NULL;)
    complain("%s%s", prefix, line);
  arena_release(&arena);
}

bool refuse_usage(const char *why, const char *argument) {
  complain("%s%s", why, argument);
  fprintf(stderr, "Try '%s --help'.\n", title);
  return false;
}

bool refuse_option(int option, char *const *argv) {
  const char *word = argv[optind - 1];
  if (option == ':')
    return refuse_usage("a value must follow ", word);
  if (optopt != 0 && strncmp(word, "--", 2) == 0 && strchr(word, '=') != NULL)
    return refuse_usage("this option takes no value: ", word);
  const char letter[] = {'-', (char)optopt, '\0'};
  return refuse_usage("unknown option ", optopt == 0 ? word : letter);
}

bool take_once(const char *option, const char **value) {
  if (*value != NULL)
    return refuse_usage("more than one ", option);
  *value = optarg;
  return optarg[0] != '\0' || refuse_usage("a value must follow ", option);
}

bool take_directories(struct arena *arena, const char **list) {
  *list = *list == NULL ? optarg : arena_format(arena, "%s:%s", *list, optarg);
  return optarg[0] != '\0' || refuse_usage("a value must follow ", "--debug-dir");
}

bool finish_output(void) {
  if (fflush(stdout) == 0 && !ferror(stdout))
    return true;
  complain("cannot write the output: %s", strerror(errno));
  return false;
}

bool print_help(const char *text) {
  fputs(text, stdout);
  return finish_output();
}
