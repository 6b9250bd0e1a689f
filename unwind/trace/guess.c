#include "unwind/trace/guess.h"

#include "unwind/step/stubs.h"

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

/* Whether a call instruction ends at `address`: direct, or indirect in any of its lengths. */
static bool follows_call(const struct memory *code, uint64_t address) {
  uint8_t before[7];
  if (!code->read(code->data, address - sizeof before, before, sizeof before))
    return is_mapped(code, address - 1); /* At the very start of a mapping. */
  for (size_t i = 0; i + 1 < sizeof before; i++)
    if (before[i] == 0xff && (before[i + 1] & 0x38) == 0x10)
      return true;
  return before[sizeof before - 5] == 0xe8;
}

uncoil_status guess_caller(const uncoil_registers *frame, const struct memory *code,
                           const struct memory *stack, struct caller *caller) {
  uint64_t words;
  const bool found = has_no_frame(frame, code, &words)
                         ? caller_by_stack_top(frame, words, stack, caller) == UNCOIL_OK
                         : follow_frame_pointer(frame, stack, caller);
  const uint64_t ip = found ? caller->registers.value[UNCOIL_RIP] : 0;
  if (found && (follows_call(code, ip) || is_signal_trampoline(code, ip)))
    return UNCOIL_OK;
  caller->cfa = 0;
  return UNCOIL_NO_TABLE;
}
