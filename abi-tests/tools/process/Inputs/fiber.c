/* Parks on a fiber, or with an argument after the fiber's return, on the way to exit. Its stack lies
   just below main's frame pointer, from which a guess would invent main's caller. */
#include <stdlib.h>
#include <ucontext.h>

#include "park.h"

static FRAME void on_fiber(int parks) {
  if (parks)
    park();
  atexit(park);
}

int main(int argc, char **argv) {
  (void)argv;
  char stack[64 * 1024];
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  fiber.uc_link = NULL;
  makecontext(&fiber, (void (*)(void))on_fiber, 1, argc == 1);
  return setcontext(&fiber);
}
