#include "unwind/core/step/stubs.h"

#include <ucontext.h>

#define SYSCALL "\x0f\x05"
#define MOV_RT_SIGRETURN_TO_RAX "\x48\xc7\xc0\x0f\x00\x00\x00"
#define MOV_RT_SIGRETURN_TO_EAX "\xb8\x0f\x00\x00\x00"

bool is_signal_trampoline(const struct memory *memory, uint64_t address) {
  return CODE_IS(memory, address, MOV_RT_SIGRETURN_TO_RAX SYSCALL) ||
         CODE_IS(memory, address, MOV_RT_SIGRETURN_TO_EAX SYSCALL);
}

bool is_trampoline_after_function(const struct fde *fde, const uncoil_registers *frame,
                                  const struct memory *memory) {
  const uint64_t ip = frame->value[UNCOIL_RIP];
  return ip == fde->end && !CODE_IS(memory, ip - 5, "\xe8") /* call */ &&
         is_signal_trampoline(memory, ip);
}

static bool is_in_signal_trampoline(const uncoil_registers *frame, const struct memory *memory) {
  const uint64_t ip = frame->value[UNCOIL_RIP];
  return is_signal_trampoline(memory, ip) ||
         (frame->interrupted != 0 && CODE_IS(memory, ip, SYSCALL) &&
          (is_signal_trampoline(memory, ip - (sizeof MOV_RT_SIGRETURN_TO_RAX - 1)) ||
           is_signal_trampoline(memory, ip - (sizeof MOV_RT_SIGRETURN_TO_EAX - 1))));
}

static uint64_t place_in_ucontext(uint64_t ucontext, uint32_t number) {
  static const uint8_t index_of_register[UNCOIL_REGISTER_COUNT] = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
      REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  return ucontext + offsetof(ucontext_t, uc_mcontext.gregs) +
         index_of_register[number] * sizeof(uint64_t);
}

bool registers_from_ucontext(const struct memory *memory, uint64_t ucontext,
                             uncoil_registers *registers) {
  registers->known = ALL_REGISTERS;
  registers->interrupted = 1;
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    if (!memory_read_word(memory, place_in_ucontext(ucontext, number), &registers->value[number]))
      return false;
  return true;
}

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

uncoil_status caller_of_stub(const uncoil_registers *frame, const struct memory *memory,
                             struct caller *caller) {
  caller->cfa = 0;
  if (is_in_signal_trampoline(frame, memory)) {
    /* The handler's return has left %rsp at the kernel's ucontext_t. */
    const uint64_t ucontext = frame->value[UNCOIL_RSP];
    *caller = (struct caller){.return_slot = place_in_ucontext(ucontext, UNCOIL_RIP),
                              .found_by = UNCOIL_FOUND_BY_SIGNAL_CONTEXT};
    if (!registers_from_ucontext(memory, ucontext, &caller->registers))
      return UNCOIL_UNREADABLE_MEMORY;
    caller->cfa = caller->registers.value[UNCOIL_RSP];
    return UNCOIL_OK;
  }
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
