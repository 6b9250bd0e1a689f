// musl has no unwind tables. At every instruction of these calls into it, a backtrace from the signal's
// context has no frame that is not there, and nearly always reaches the caller with its registers.
//
// REQUIRES: musl, x86_64
// RUN: %cc -O2 -D_GNU_SOURCE -fno-builtin %include %s %support/single-step.c %link -o %t && %t
// RUN: %cc -O2 -D_GNU_SOURCE -fno-builtin %include %s %support/single-step.c -static %static_link -o %t
// RUN: %t
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <uncoil/trace.h>

#include "require.h"
#include "single-step.h"

enum { MAX_DEPTH = 64, PRESERVED = 6 };
static const int in_context[PRESERVED] = {REG_RBX, REG_RBP, REG_R12, REG_R13, REG_R14, REG_R15};
static const uncoil_register in_cursor[PRESERVED] = {UNCOIL_RBX, UNCOIL_RBP, UNCOIL_R12,
                                                     UNCOIL_R13, UNCOIL_R14, UNCOIL_R15};

// The true stack, from the calls that have been seen.
static struct call_made { uint64_t slot, return_address, preserved[PRESERVED]; } calls[MAX_DEPTH];
static int depth;
static long whole, cut_short, read_from_code;

static void observe(ucontext_t *context, enum step_event event) {
  const greg_t *registers = context->uc_mcontext.gregs;
  const uint64_t sp = (uint64_t)registers[REG_RSP];
  while (depth > 0 && calls[depth - 1].slot < sp)
    depth--;
  if (event == STEP_CALL) {
    REQUIRE(depth < MAX_DEPTH);
    calls[depth] = (struct call_made){sp, *(const uint64_t *)sp, {0}};
    for (int i = 0; i < PRESERVED; i++)
      calls[depth].preserved[i] = (uint64_t)registers[in_context[i]];
    depth++;
  }
  uncoil_cursor cursor;
  REQUIRE(uncoil_cursor_init_signal(&cursor, context) == UNCOIL_OK);
  for (int at = depth - 1; at >= 0; at--) {
    // A frame pointer may be the caller's own, which skips a frame. That guess is tested elsewhere.
    if (uncoil_cursor_step(&cursor) != UNCOIL_OK ||
        uncoil_cursor_found_by(&cursor) == UNCOIL_FOUND_BY_FRAME_POINTER) {
      cut_short++;
      return;
    }
    read_from_code += uncoil_cursor_found_by(&cursor) == UNCOIL_FOUND_BY_CODE;
    REQUIRE(uncoil_cursor_address(&cursor) == calls[at].return_address);
    REQUIRE(uncoil_cursor_sp(&cursor) == calls[at].slot + 8);
    for (int i = 0; i < PRESERVED; i++)
      REQUIRE(uncoil_cursor_registers(&cursor)->value[in_cursor[i]] == calls[at].preserved[i]);
  }
  whole++;
}

static int compare(const void *a, const void *b) {
  return *(const int *)a - *(const int *)b;
}

__attribute__((noinline)) static void use_libc(void) {
  char text[100];
  int numbers[] = {5, 3, 8, 1, 9, 2};
  regex_t pattern;
  free(realloc(calloc(3, 100), 5000));
  snprintf(text, sizeof text, "%d %5s %x", -42, "text", 255U);
  REQUIRE(strtol(text, NULL, 10) == -42 && strtod("2.5e1", NULL) == 25);
  qsort(numbers, 6, sizeof *numbers, compare);
  REQUIRE(strstr(text, "ff") != NULL && regcomp(&pattern, "t.*t", REG_NOSUB) == 0);
  REQUIRE(strftime(text, sizeof text, "%F", gmtime(&(time_t){86400})) == 10);
}

int main(void) {
  single_step_begin(observe);
  use_libc();
  single_step_end();
  printf("%ld whole, %ld cut short, %ld frames read from code\n", whole, cut_short, read_from_code);
  REQUIRE(read_from_code > 10000 && cut_short * 20 < whole);
}
