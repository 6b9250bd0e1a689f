/* Going on from a frame. */
#include "unwind/arch/x86_64/unw/resume.h"

#include "compat/unw/layer.h"

/* In install.S. */
uint64_t callers_shadow_stack(void);
void pop_shadow_stack_and_jump(void);
__attribute__((noreturn)) void install_context(const ucontext_t *context);
__attribute__((noreturn)) void return_from_signal(const ucontext_t *context, uint64_t shadow_stack);

/* The shadow stack pointer in the live frame that holds `sp`: each step has one entry, a signal
   frame's being the kernel's token. 0 if there is no such frame, or a guess has skipped one. */
static NOINLINE uint64_t shadow_stack_at(uint64_t sp) {
  uint64_t entry = callers_shadow_stack();
  uncoil_cursor cursor;
  uncoil_cursor_init(&cursor);
  for (;; entry += sizeof entry) {
    const uint64_t low = uncoil_cursor_sp(&cursor);
    if (low == sp)
      return entry;
    if (uncoil_cursor_step(&cursor) != UNCOIL_OK)
      return 0;
    const uncoil_found_by found_by = uncoil_cursor_found_by(&cursor);
    if (found_by != UNCOIL_FOUND_BY_SIGNAL_CONTEXT && low < sp && sp < uncoil_cursor_sp(&cursor))
      return entry;
    if (found_by == UNCOIL_FOUND_BY_FRAME_POINTER &&
        load_word(entry) != uncoil_cursor_address(&cursor))
      return 0;
  }
}

/* 0 for a context that is not where the kernel made it. A token has its top bit set. */
static uint64_t token_of(const ucontext_t *signal) {
  const uint64_t entry = shadow_stack_at(address_of(signal));
  return entry != 0 && (int64_t)load_word(entry) < 0 ? entry : 0;
}

/* Sends the context through a stub, which takes three registers that no call preserves. */
static bool arrange_shadow_pop(ucontext_t *context) {
  greg_t *const registers = context->uc_mcontext.gregs;
  registers[REG_R11] = (greg_t)shadow_stack_at((uint64_t)registers[REG_RSP]);
  registers[REG_R10] = registers[REG_RIP];
  registers[REG_RIP] = (greg_t)pop_shadow_stack_and_jump;
  return registers[REG_R11] != 0;
}

void resume_context(ucontext_t *context) {
  if (callers_shadow_stack() == 0 || arrange_shadow_pop(context))
    install_context(context);
}

/* Past a signal frame the kernel must do it, since only it can put back the signal mask, the signal
   stack, the flags and the vector registers, and all at once. It also pops its token. */
void resume_frame(const uncoil_registers *frame, const ucontext_t *signal) {
  enum { DIRECTION_FLAG = 1 << 10, KERNEL_SIGSET_BYTES = 8 };
  ucontext_t context;
  context.uc_mcontext.fpregs = NULL;
  if (signal != NULL)
    load_bytes(address_of(signal), &context,
               offsetof(ucontext_t, uc_sigmask) + KERNEL_SIGSET_BYTES);
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    __builtin_memcpy(pointer_at(place_in_ucontext(address_of(&context), number)),
                     &frame->value[number], sizeof(uint64_t));
  if (signal == NULL) {
    resume_context(&context);
    return;
  }
  uint64_t token = 0;
  if (callers_shadow_stack() != 0 && ((token = token_of(signal)) == 0 ||
                                      (frame->interrupted == 0 && !arrange_shadow_pop(&context))))
    return;
  if (frame->interrupted == 0)
    context.uc_mcontext.gregs[REG_EFL] &= ~(greg_t)DIRECTION_FLAG;
  return_from_signal(&context, token);
}
