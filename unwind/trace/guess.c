#include "unwind/trace/guess.h"

#include "unwind/core/step/stubs.h"
#include "unwind/trace/call.h"

/* %rbp further above %rsp than this is taken for data, or for a pointer into another stack. */
enum { LARGEST_GUESSED_FRAME = 1 << 20 };

static bool is_mapped(const struct memory *code, uint64_t address) {
  uint8_t byte;
  return code->read(code->data, address, &byte, sizeof byte);
}

/* Whether an interrupted function has yet to set %rbp, or has given it back; if so, how many words
   lie below its return address. */
static bool has_no_frame(const uncoil_registers *frame, const struct memory *code,
                         uint64_t *words) {
  const uint64_t ip = frame->value[UNCOIL_RIP];
  if (frame->interrupted == 0)
    return false;
  *words = CODE_IS(code, ip - 1, "\x55\x48\x89\xe5"); /* Between push %rbp and mov %rsp, %rbp. */
  return *words != 0 || CODE_IS(code, ip, "\x55\x48\x89\xe5") ||
         CODE_IS(code, ip, ENDBR64 "\x55\x48\x89\xe5") || CODE_IS(code, ip, "\xc3") /* ret */ ||
         !is_mapped(code, ip) /* A call through a wild pointer. */;
}

static bool follow_frame_pointer(const uncoil_registers *frame, const struct memory *stack,
                                 struct caller *caller) {
  const uint64_t rbp = frame->value[UNCOIL_RBP];
  if (!register_is_known(frame, UNCOIL_RBP) || rbp % sizeof(uint64_t) != 0 ||
      rbp - frame->value[UNCOIL_RSP] > LARGEST_GUESSED_FRAME)
    return false;
  *caller = (struct caller){.registers.known = POSITION_REGISTERS | REGISTER_BIT(UNCOIL_RBP),
                            .cfa = rbp + 2 * sizeof(uint64_t),
                            .return_slot = rbp + sizeof(uint64_t),
                            .found_by = UNCOIL_FOUND_BY_FRAME_POINTER};
  uint64_t *value = caller->registers.value;
  value[UNCOIL_RSP] = caller->cfa;
  return memory_read_word(stack, rbp, &value[UNCOIL_RBP]) &&
         memory_read_word(stack, caller->return_slot, &value[UNCOIL_RIP]);
}

static bool is_return_address(const struct memory *code, uint64_t address) {
  return follows_call(code, address) || is_signal_trampoline(code, address) ||
         code_starts_fiber(code, address);
}

/* Whether the frame has run nothing since the call that the stack's top returns from. That is so
   after a call into data, and at the start of a function with any prologue. */
static bool was_just_called(const uncoil_registers *frame, const struct memory *code,
                            const struct memory *stack) {
  uint64_t top;
  return frame->interrupted != 0 && memory_read_word(stack, frame->value[UNCOIL_RSP], &top) &&
         call_led_to_frame(code, top, frame);
}

uncoil_status guess_caller(const uncoil_registers *frame, const struct memory *code,
                           const struct memory *stack, struct caller *caller) {
  caller->cfa = 0;
  /* %rbp there is inherited from whoever made the fiber, and would lead into that stack. */
  if (code_starts_fiber(code, frame->value[UNCOIL_RIP]))
    return UNCOIL_END_OF_STACK;
  uint64_t words = 0;
  const bool found = was_just_called(frame, code, stack) || has_no_frame(frame, code, &words)
                         ? caller_by_stack_top(frame, words, stack, caller) == UNCOIL_OK
                         : follow_frame_pointer(frame, stack, caller);
  if (found && is_return_address(code, caller->registers.value[UNCOIL_RIP]))
    return UNCOIL_OK;
  caller->cfa = 0;
  return UNCOIL_NO_TABLE;
}
