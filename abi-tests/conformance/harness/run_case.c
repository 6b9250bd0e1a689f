// Runs the test that the command line names, twice, and keeps its transcript.
#include "harness.h"

#include <alloca.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MAX_TESTS = 100, MAX_LINES = 100, LINE_SIZE = 200, HARNESS_FAILURE = 99 };
enum { PAINTED_BYTES = 1 << 17 };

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

// An unwinder that reads stack which it never wrote finds the same bytes in every run. As a
// pointer they are invalid.
static void paint(void *stack, size_t size) {
  memset(stack, 0xa5, size);
  __asm__ volatile("" : : "r"(stack) : "memory");
}

__attribute__((noinline)) static void paint_below(void) {
  char unused[PAINTED_BYTES];
  paint(unused, sizeof unused);
}

__attribute__((noinline)) static void run_twice(void (*body)(void)) {
  for (round_number = 0; round_number < 2; round_number++) {
    reset_frames();
    paint_below();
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
  // The test begins at a round address, however large the environment above it is.
  const size_t gap = PAINTED_BYTES + (uintptr_t)__builtin_frame_address(0) % PAINTED_BYTES;
  paint(alloca(gap), gap);
  run_twice(tests[index].body);
  return 0;
}
