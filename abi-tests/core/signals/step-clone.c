// glibc's clone has no table around its system call. There the parent's backtrace is still exact,
// and the child's ends at once, without reading the new stack as if it held a return address.
//
// RUN: %support/build-stepper %t.stepper.o
// RUN: %cc -O2 -D_GNU_SOURCE %include %s %t.stepper.o %link -Wl,-z,now -o %t && %t | FileCheck %s
// CHECK: the child checked {{[4-9]|[1-9][0-9]}} steps

#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>
#include <uncoil.h>

#include "require.h"
#include "single-step.h"

static pid_t parent;
static volatile int child_steps;
static int child_depth;

static void observe(ucontext_t *context, enum step_event event) {
  if (getpid() == parent) {
    check_against_call_model(context, event);
    return;
  }
  child_depth += (event == STEP_CALL) - (event == STEP_RETURN);
  uncoil_cursor cursor;
  uncoil_cursor_init_signal(&cursor, context);
  for (int i = 0; i < child_depth; i++)
    REQUIRE(uncoil_cursor_step(&cursor) == UNCOIL_OK);
  REQUIRE(uncoil_cursor_step(&cursor) == UNCOIL_END_OF_STACK);
  child_steps++;
}

static int child(void *unused) {
  (void)unused;
  single_step_end();
  return child_steps;
}

int main(void) {
  static _Alignas(16) char stack[1 << 16];
  parent = getpid();
  single_step_begin(observe);
  const pid_t process = clone(child, stack + sizeof stack, SIGCHLD, NULL);
  single_step_end();
  int status;
  REQUIRE(waitpid(process, &status, 0) == process && WIFEXITED(status));
  printf("the child checked %d steps\n", WEXITSTATUS(status));
}
