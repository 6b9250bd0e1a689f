/* Going on from a frame. */
#include <signal.h>
#include <sys/syscall.h>

#include "compat/unw/layer.h"

/* In capture.S. `shadow_stack` is as for land. */
HIDDEN uint64_t callers_shadow_stack(void);
HIDDEN __attribute__((noreturn)) void install_registers(const uint64_t *value,
                                                        uint64_t shadow_stack);
HIDDEN __attribute__((noreturn)) void return_from_signal(uint64_t sp, uint64_t shadow_stack);

/* The guarded control stack's pointer in the live frame that holds `sp`: each step has one entry. 0 if
   there is no such frame, or a guess has skipped one. An interrupted leaf has its caller's `sp`. */
static NOINLINE uint64_t shadow_stack_at(uint64_t sp, bool is_interrupted) {
  uint64_t entry = callers_shadow_stack();
  uncoil_cursor cursor;
  uncoil_cursor_init(&cursor);
  for (;; entry += sizeof entry) {
    const uint64_t low = uncoil_cursor_sp(&cursor);
    const bool may_be_leaf = uncoil_cursor_registers(&cursor)->interrupted != 0;
    if (low == sp && (is_interrupted || !may_be_leaf))
      return entry;
    if (uncoil_cursor_step(&cursor) != UNCOIL_OK)
      return 0;
    const uncoil_found_by found_by = uncoil_cursor_found_by(&cursor);
    if (found_by != UNCOIL_FOUND_BY_SIGNAL_CONTEXT && low <= sp && sp < uncoil_cursor_sp(&cursor))
      return entry;
    if (found_by == UNCOIL_FOUND_BY_FRAME_POINTER &&
        load_word(entry) != uncoil_cursor_address(&cursor))
      return 0;
  }
}

/* Only the kernel can put back all that an interrupted frame had. Its records point into the context,
   so that is changed where it is. */
static void resume_interrupted(const uncoil_registers *frame, uint64_t ucontext) {
  enum { BRANCH_TYPE = 3 << 10 };
  const uint64_t sp = ucontext - ucontext_at(0);
  const uint64_t token = callers_shadow_stack() != 0 ? shadow_stack_at(sp, false) : 0;
  if (token == 0 && callers_shadow_stack() != 0)
    return;
  mcontext_t *const saved = &((ucontext_t *)pointer_at(ucontext))->uc_mcontext;
  if (saved->pc != frame->value[UNCOIL_PC])
    saved->pstate &= ~(uint64_t)BRANCH_TYPE;
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    __builtin_memcpy(pointer_at(place_in_ucontext(ucontext, number)), &frame->value[number],
                     sizeof(uint64_t));
  return_from_signal(sp, token);
}

void resume_frame(const uncoil_registers *frame, const ucontext_t *signal) {
  enum { KERNEL_SIGSET_BYTES = 8 };
  if (signal != NULL && frame->interrupted != 0) {
    resume_interrupted(frame, address_of(signal));
    return;
  }
  uint64_t shadow_stack = callers_shadow_stack();
  if (shadow_stack != 0 &&
      (shadow_stack = shadow_stack_at(frame->value[UNCOIL_SP], frame->interrupted != 0)) == 0)
    return;
  if (signal != NULL) {
    system_call(SYS_sigaltstack, address_of(&signal->uc_stack), 0, 0, 0, 0);
    system_call(SYS_rt_sigprocmask, SIG_SETMASK, address_of(&signal->uc_sigmask), 0,
                KERNEL_SIGSET_BYTES, 0);
  }
  install_registers(frame->value, shadow_stack);
}
