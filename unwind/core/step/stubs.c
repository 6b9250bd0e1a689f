#include "unwind/core/step/stubs.h"

/* The target of the instruction that ends in a 32-bit displacement at `address`. */
static uint64_t relative_target(const struct memory *memory, uint64_t address) {
  int32_t displacement;
  return memory->read(memory->data, address, &displacement, sizeof displacement)
             ? address + sizeof displacement + (uint64_t)(int64_t)displacement
             : 0;
}

/* Follows a PLT stub to its jump through the GOT, and gives the words that it has pushed so far.
   Nothing is pushed at the jump to a function; two words are at the jump to the lazy resolver,
   which follows a push of the GOT entry before its own. */
static bool plt_words_pushed(const struct memory *memory, uint64_t ip, uint64_t *words) {
  enum { LONGEST_STUB = 10 };
  uint64_t still_to_push = 0;
  for (int count = 0; count < LONGEST_STUB; count++) {
    const uint64_t at = ip + CODE_IS(memory, ip, "\xf2"); /* bnd */
    if (CODE_IS(memory, at, "\xff\x25")) {                /* jmp *slot(%rip) */
      const bool to_resolver =
          CODE_IS(memory, ip - 6, "\xff\x35") &&
          relative_target(memory, ip - 4) + sizeof(uint64_t) == relative_target(memory, at + 2);
      *words = (to_resolver ? 2 : 0) - still_to_push;
      return *words <= 2;
    }
    static const struct {
      char opcode[5];
      uint8_t opcode_size, size, pushes;
    } straight[] = {
        {ENDBR64, 4, 4, 0},    {"\x41\xbb", 2, 6, 0}, /* mov $index, %r11d */
        {"\x68", 1, 5, 1},                            /* push $index */
        {"\x41\x53", 2, 2, 1},                        /* push %r11 */
        {"\xff\x35", 2, 6, 1},                        /* push slot(%rip) */
    };
    size_t i = 0;
    while (i < COUNT_OF(straight) &&
           !code_is(memory, at, straight[i].opcode, straight[i].opcode_size))
      i++;
    if (i < COUNT_OF(straight)) {
      ip = at + straight[i].size;
      still_to_push += straight[i].pushes;
    } else if (CODE_IS(memory, at, "\xe9")) { /* jmp */
      ip = relative_target(memory, at + 1);
    } else {
      return false;
    }
  }
  return false;
}

/* glibc's clone and clone3 have no FDE from the system call to the `ret`, since parent and child
   both run it: syscall; test %rax, %rax; jl error; jz child; ret. Gives the offset from the call. */
static bool is_in_clone(const struct memory *memory, uint64_t ip, uint64_t *offset) {
  static const uint8_t instruction_starts[] = {0, 2, 5, 7, 9};
  for (size_t i = 0; i < COUNT_OF(instruction_starts); i++) {
    *offset = instruction_starts[i];
    if (CODE_IS(memory, ip - *offset, SYSCALL "\x48\x85\xc0\x7c") &&
        CODE_IS(memory, ip - *offset + 7, "\x74\x01\xc3"))
      return true;
  }
  return false;
}

uncoil_status caller_of_stub(const uncoil_registers *frame, const struct memory *whole,
                             struct caller *caller) {
  struct code_window window;
  const struct memory *memory = code_window_open(&window, whole, frame->value[UNCOIL_RIP]);
  caller->cfa = 0;
  const uncoil_status status = caller_of_signal_trampoline(frame, memory, caller);
  if (status != UNCOIL_NO_TABLE)
    return status;
  if (frame->interrupted == 0)
    return UNCOIL_NO_TABLE; /* The other stubs make no calls. */
  uint64_t words;
  if (plt_words_pushed(memory, frame->value[UNCOIL_RIP], &words))
    return caller_by_stack_top(frame, words, memory, caller);
  uint64_t offset;
  if (!is_in_clone(memory, frame->value[UNCOIL_RIP], &offset))
    return UNCOIL_NO_TABLE;
  if (offset == 0 || !register_is_known(frame, UNCOIL_RAX) || frame->value[UNCOIL_RAX] != 0)
    return caller_by_stack_top(frame, 0, memory, caller);
  *caller = (struct caller){.registers.known = POSITION_REGISTERS}; /* The new thread's first. */
  return UNCOIL_OK;
}
