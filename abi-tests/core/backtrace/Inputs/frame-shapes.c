/* Steps through each shape of frame that compilers make. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "single-step.h"
#include "walks.h"

#define USE(pointer) __asm__ volatile("" ::"r"(pointer) : "memory")

static volatile int small = 3;

static NOINLINE int leaf_in_red_zone(int value) {
  volatile int scratch[8];
  scratch[value & 7] = value;
  return scratch[value & 7];
}

static NOINLINE int saves_everything(int value) {
  __asm__ volatile("mov $1, %%ebx; mov $2, %%r12d; mov $3, %%r13d; mov $4, %%r14d; mov $5, %%r15d"
                   :
                   :
                   : "rbx", "r12", "r13", "r14", "r15");
  return leaf_in_red_zone(value) + 1;
}

static NOINLINE int variable_size(int value) {
  USE(__builtin_alloca(value * 100));
  return saves_everything(value) + 1;
}

static NOINLINE int over_aligned(int value) {
  _Alignas(64) char block[64];
  USE(block);
  return variable_size(value) + 1;
}

/* GCC finds this frame through a saved pointer, with DWARF expressions that it forgets to take back
   in the epilogue. */
static NOINLINE int aligned_and_variable(int a, int b, int c, int d, int e, int f, int stacked) {
  _Alignas(64) char block[64];
  USE(block);
  USE(__builtin_alloca(a));
  __asm__ volatile("mov $6, %%r12d; mov $7, %%r14d" ::: "r12", "r14");
  return over_aligned(a) + b + c + d + e + f + stacked;
}

/* With a tail call to make, GCC keeps that pointer in a callee-saved register. */
static NOINLINE int aligned_with_tail_call(int value) {
  {
    _Alignas(64) char block[64];
    USE(block);
    value = aligned_and_variable(value, small, small, small, small, small, small);
  }
  return leaf_in_red_zone(value);
}

static NOINLINE int large(int value) {
  char block[40000];
  USE(block);
  return aligned_with_tail_call(value) + 1;
}

static NOINLINE int variadic(int count, ...) {
  va_list arguments;
  va_start(arguments, count);
  const int value = va_arg(arguments, int);
  va_end(arguments);
  return large(value) + 1;
}

static NOINLINE int tail_call(int value) {
  return variadic(1, value, 2.0);
}

static NOINLINE __attribute__((cold)) int rare(int value) {
  return tail_call(value) + 1;
}

/* Leaves early, before its prologue; or late, by way of its cold part. */
static NOINLINE int two_ways_out(int value) {
  if (value == 0)
    return 0;
  const int first = leaf_in_red_zone(value);
  return first == small ? rare(first) + two_ways_out(value - small) + first : first;
}

static int compare(const void *left, const void *right) {
  return two_ways_out(*(const int *)left) - *(const int *)right;
}

static bool read_from_sp_up(void *sp, uint64_t address, void *out, size_t size) {
  if (address < (uint64_t)sp)
    return false;
  memcpy(out, (void *)address, size);
  return true;
}

/* A profiler's copy of the stack begins at %rsp, so it lacks the slots that an epilogue has popped
   although the table still names them. */
static void check_as_sample_too(ucontext_t *context, enum step_event event) {
  check_against_call_model(context, event);
  static struct walk live, copied;
  walk_from_signal(context, &live);
  const uncoil_target target = {.size = sizeof target,
                                .data = (void *)walk_value(&live, 0, UNCOIL_RSP),
                                .read = read_from_sp_up};
  walk_from_target(&live.frames[0].registers, &target, &copied);
  REQUIRE(copied.count == live.count && copied.end == UNCOIL_END_OF_STACK);
  require_agreement(&copied, &live);
}

int main(void) {
  int pair[2] = {small, small};
  single_step_begin(check_as_sample_too);
  qsort(pair, 2, sizeof *pair, compare);
  printf("%ld steps\n", single_step_end());
}
