#include "unwind/core/step/code_bytes.h"

bool code_is(const struct memory *memory, uint64_t address, const char *bytes, size_t size) {
  char code[16];
  if (size > sizeof code || !memory->read(memory->data, address, code, size))
    return false;
  while (size > 0 && code[size - 1] == bytes[size - 1])
    size--;
  return size == 0;
}

bool code_starts_fiber(const struct memory *memory, uint64_t address) {
  /* mov %rbx, %rsp; mov (%rsp), %rdi; test %rdi, %rdi; je */
  return FUNCTION_BEGINS(memory, address, "\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff\x74");
}
