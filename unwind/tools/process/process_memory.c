#include "unwind/tools/process/process_memory.h"

const char *process_read_string(uncoil_process *process, struct arena *arena, uint64_t address,
                                size_t limit) {
  enum { STRIDE = 128 }; /* Divides a page, so no read goes on into one that the string does not. */
  char piece[STRIDE];
  size_t length = 0;
  for (bool has_ended = false; !has_ended && length < limit;) {
    size_t size = STRIDE - (address + length) % STRIDE;
    size = size < limit - length ? size : limit - length;
    if (!process_read(process, address + length, piece, size))
      return NULL;
    has_ended = strnlen(piece, size) < size;
    length += strnlen(piece, size);
  }
  char *text = arena_allocate(arena, length + 1, 1);
  return text != NULL && process_read(process, address, text, length) ? text : NULL;
}

uint64_t process_read_pages(uncoil_process *process, uint64_t address, uint8_t *out,
                            uint64_t size) {
  uint64_t done = 0;
  while (done < size) {
    const uint64_t to_page_end = PAGE_BYTES - (address + done) % PAGE_BYTES;
    const uint64_t piece = to_page_end < size - done ? to_page_end : size - done;
    if (!process_read(process, address + done, out + done, piece))
      break;
    done += piece;
  }
  return done;
}
