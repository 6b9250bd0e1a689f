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

static bool read_window(void *data, uint64_t address, void *out, size_t size) {
  const struct code_window *window = data;
  const uint64_t offset = address - window->start;
  if (window->start == 0 || offset > sizeof window->bytes || size > sizeof window->bytes - offset)
    return window->whole->read(window->whole->data, address, out, size);
  load_bytes(address_of(&window->bytes[offset]), out, size);
  return true;
}

const struct memory *code_window_open(struct code_window *window, const struct memory *whole,
                                      uint64_t address) {
  window->memory = (struct memory){read_window, window};
  window->whole = whole;
  window->start = address - 7; /* A signal trampoline takes the other nine. */
  if (!whole->read(whole->data, window->start, window->bytes, sizeof window->bytes))
    window->start = 0;
  return &window->memory;
}
