// A fiber inherits %rbp. Here its stack lies just below main's frame, so a guess at its start would
// go on to main's caller.
//
// RUN: %cc -O0 %include %s %link -o %t && %unwound --walks %t | FileCheck %s
// CHECK: cursor: 2 frames, complete
// CHECK: from a context: 2 frames
#include <stdio.h>
#include <ucontext.h>
#include <uncoil.h>

static void on_fiber(void) {
  uncoil_cursor cursor;
  uncoil_status status = uncoil_cursor_init(&cursor);
  int frames = 0;
  for (; status == UNCOIL_OK; frames++)
    status = uncoil_cursor_step(&cursor);
  printf("cursor: %d frames, %s\n", frames,
         status == UNCOIL_END_OF_STACK ? "complete" : uncoil_status_text(status));

  ucontext_t here;
  getcontext(&here);
  void *addresses[16];
  printf("from a context: %d frames\n", uncoil_backtrace_from(&here, addresses, 16));
}

int main(void) {
  char stack[64 * 1024];
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  fiber.uc_link = NULL;
  makecontext(&fiber, on_fiber, 0);
  return setcontext(&fiber);
}
