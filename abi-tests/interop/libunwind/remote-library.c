// A child may inherit our library and need nongnu's remote one. That loads over ours, and its address
// spaces are still flushed, though our unw_flush_cache comes first.
//
// REQUIRES: nongnu, x86_64
// RUN: %compile %s -Wl,--no-as-needed %link_ours -l:libunwind-x86_64.so.8 -o %t
// RUN: %on_ours LD_BIND_NOW=1 %t

#include <malloc.h>

#include "Inputs/unw.h"

void *_Ux86_64_create_addr_space(void *accessors, int byte_order);
int _Ux86_64_init_local(unw_cursor_t *, ucontext_t *);
int _Ux86_64_step(unw_cursor_t *);

int main(void) {
  ucontext_t context;
  unw_cursor_t cursor;
  int frames = 1;
  unw_getcontext(&context);
  REQUIRE(_Ux86_64_init_local(&cursor, &context) == 0);
  while (_Ux86_64_step(&cursor) > 0)
    frames++;
  REQUIRE(unw_backtrace((void *[16]){0}, 16) == frames);

  void *space = _Ux86_64_create_addr_space((void *[16]){0}, 0);
  const size_t size = malloc_usable_size(space);
  const void *before = memcpy(malloc(size), space, size);
  unw_flush_cache(space, 0, 0);
  REQUIRE(memcmp(before, space, size) != 0);
}
