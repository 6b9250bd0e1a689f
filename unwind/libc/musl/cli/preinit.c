/* musl ignores .preinit_array, which hold_preloads.c needs. It runs no constructor before
   __libc_start_main, so rules.mk has the linker put this in front of that. */
#include <unistd.h>

typedef void early_function(int argc, char **argv, char **environment);
extern early_function *const __preinit_array_start[], *const __preinit_array_end[];

typedef int start_function(void *main, int argc, char **argv, void *init, void *fini, void *loader);
start_function __real___libc_start_main, __wrap___libc_start_main;

__attribute__((used)) int __wrap___libc_start_main(void *main, int argc, char **argv, void *init,
                                                   void *fini, void *loader) {
  for (early_function *const *at = __preinit_array_start; at != __preinit_array_end; at++)
    (*at)(argc, argv, argv + argc + 1);
  return __real___libc_start_main(main, argc, argv, init, fini, loader);
}
