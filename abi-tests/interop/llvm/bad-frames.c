// A corrupt frame ends a walk with an error, and leaves the cursor where it was. The cursor is made
// anew at each step, and still notices a circle.
//
// REQUIRES: x86_64
// RUN: %with_header -O1 %s %ours -o %t && %on_ours %t

#include <libunwind.h>

#include "require.h"

/* Its frame is found by %rbp, and is never entered. */
extern const char in_linked_frame[];
__asm__(".text; .cfi_startproc; .cfi_def_cfa %rbp, 16; .cfi_offset %rbp, -16\n"
        "nop; in_linked_frame: nop; .cfi_endproc");

static int steps;

static int walk_from(const void *frame_pointer) {
  unw_context_t context;
  unw_cursor_t cursor;
  unw_word_t ip;
  unw_getcontext(&context);
  REQUIRE(unw_init_local(&cursor, &context) == UNW_ESUCCESS);
  REQUIRE(unw_set_reg(&cursor, UNW_REG_IP, (unw_word_t)in_linked_frame) == UNW_ESUCCESS);
  REQUIRE(unw_set_reg(&cursor, UNW_X86_64_RBP, (unw_word_t)frame_pointer) == UNW_ESUCCESS);
  int result;
  for (steps = 0; (result = unw_step(&cursor)) > 0;)
    REQUIRE(++steps < 50);
  REQUIRE(unw_get_reg(&cursor, UNW_REG_IP, &ip) == UNW_ESUCCESS &&
          ip == (unw_word_t)in_linked_frame);
  return result;
}

int main(void) {
  const void *links[] = {&links[2],       in_linked_frame, &links[4],
                         in_linked_frame, links,           in_linked_frame};
  REQUIRE(walk_from(links) == UNW_EBADFRAME && steps >= 3);
  links[3] = (void *)16;
  REQUIRE(walk_from(links) == UNW_EINVALIDIP && steps == 1);
  REQUIRE(walk_from((void *)4096) == UNW_EBADFRAME && steps == 0);

  unw_context_t context = {{0}};
  unw_cursor_t cursor;
  REQUIRE(unw_init_local(&cursor, NULL) == UNW_EINVAL);
  REQUIRE(unw_init_local(&cursor, &context) == UNW_ESUCCESS && unw_step(&cursor) == 0);
  REQUIRE(unw_resume(&cursor) == UNW_EINVALIDIP);
  REQUIRE(unw_set_reg(&cursor, UNW_REG_IP, (unw_word_t)walk_from) == UNW_ESUCCESS);
  REQUIRE(unw_set_reg(&cursor, UNW_REG_SP, 4096) == UNW_ESUCCESS);
  REQUIRE(unw_step(&cursor) == UNW_EBADFRAME);
}
