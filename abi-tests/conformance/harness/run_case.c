// Runs the test that the command line names, twice, and keeps its transcript.
#include "harness.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MAX_TESTS = 100, MAX_LINES = 100, LINE_SIZE = 200, HARNESS_FAILURE = 99 };

static struct {
  const char *name;
  void (*body)(void);
} tests[MAX_TESTS];
static size_t test_count;

int round_number;
static char first_round[MAX_LINES][LINE_SIZE];
static size_t lines_said[2];

void add_test(const char *name, void (*body)(void)) {
  need(test_count < MAX_TESTS, "room for another test in this file");
  tests[test_count].name = name;
  tests[test_count++].body = body;
}

void say(const char *format, ...) {
  char line[LINE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);

  const size_t index = lines_said[round_number]++;
  if (index == MAX_LINES) {
    puts("and so on without end");
    _exit(0);
  }
  if (round_number == 0)
    puts(strcpy(first_round[index], line));
  else if (strcmp(first_round[index], line) != 0)
    printf("on the second run: %s\n", line);
}

void note(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("# ", stdout);
  vprintf(format, arguments);
  putchar('\n');
  va_end(arguments);
}

void need(bool condition, const char *what) {
  if (!condition) {
    fprintf(stderr, "the test could not get %s\n", what);
    _exit(HARNESS_FAILURE);
  }
}

__attribute__((noreturn)) void report_missing(const char *name);
void report_missing(const char *name) {
  fprintf(stderr, "missing symbol %s\n", name);
  _exit(1);
}

bool is_missing(void (*function)(void)) {
  extern const char missing_begin[], missing_end[];
  return (uintptr_t)function >= (uintptr_t)missing_begin &&
         (uintptr_t)function < (uintptr_t)missing_end;
}

static void run_twice(void (*body)(void)) {
  for (round_number = 0; round_number < 2; round_number++) {
    reset_frames();
    body();
  }
  if (lines_said[1] < lines_said[0])
    printf("on the second run, no: %s\n", first_round[lines_said[1]]);
}

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  size_t index = 0;
  while (argc == 2 && index < test_count && strcmp(tests[index].name, argv[1]) != 0)
    index++;
  need(argc == 2 && index < test_count, "the name of a test as its argument");
  run_twice(tests[index].body);
  return 0;
}
