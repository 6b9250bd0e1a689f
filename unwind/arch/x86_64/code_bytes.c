#include "unwind/arch/x86_64/code_bytes.h"

bool code_is(const struct memory *memory, uint64_t address, const char *bytes, size_t size) {
  char code[16];
  if (size > sizeof code || !memory->read(memory->data, address, code, size))
    return false;
  while (size > 0 && code[size - 1] == bytes[size - 1])
    size--;
  return size == 0;
}

bool code_starts_fiber(const struct memory *code, uint64_t address) {
  /* glibc's __start_context: mov %rbx, %rsp; mov (%rsp), %rdi; test %rdi, %rdi; je */
  return FUNCTION_BEGINS(code, address, "\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff\x74");
}

uncoil_status caller_by_stack_top(const uncoil_registers *frame, uint64_t words,
                                  const struct memory *stack, struct caller *caller) {
  const uint64_t slot = frame->value[UNCOIL_RSP] + words * sizeof(uint64_t);
  *caller = (struct caller){.registers = *frame,
                            .cfa = slot + sizeof(uint64_t),
                            .return_slot = slot,
                            .found_by = UNCOIL_FOUND_BY_STACK_TOP};
  caller->registers.known &= CALL_REGISTERS;
  caller->registers.interrupted = 0;
  registers_clear_unknown(&caller->registers);
  caller->registers.value[UNCOIL_RSP] = caller->cfa;
  return memory_read_word(stack, slot, &caller->registers.value[UNCOIL_RIP])
             ? UNCOIL_OK
             : UNCOIL_UNREADABLE_MEMORY;
}
