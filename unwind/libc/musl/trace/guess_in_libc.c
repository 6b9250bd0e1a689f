/* musl has neither tables nor frame pointers, so a backtrace reads its instructions. */
#include "unwind/libc/libc.h"
#include "unwind/libc/start_up_list.h"
#include "unwind/trace/guess.h"

/* The loader is libc too. In a static program, libc may be anywhere. */
static bool may_be_libc(uint64_t address) {
  struct module module;
  const struct start_up_list list = start_up_first();
  return module_find(address, &module) && (list.link == NULL || module.bias == list.loader_bias);
}

/* Every walk ends in such a frame, so the ends are remembered. */
uncoil_status guess_in_libc(const uncoil_registers *frame, const struct memory *stack,
                            struct caller *caller) {
  const uint64_t pc = frame->value[UNCOIL_PC];
  if (!may_be_libc(lookup_address(frame)))
    return UNCOIL_NO_TABLE;
  if (frame->interrupted == 0 && past_guesses_have(pc, 0))
    return UNCOIL_END_OF_STACK;
  const uncoil_status status = caller_by_reading_code(frame, &module_memory, stack, caller);
  if (frame->interrupted == 0 && status == UNCOIL_END_OF_STACK)
    past_guesses_add(pc, 0);
  return status;
}
