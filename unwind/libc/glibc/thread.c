/* What glibc keeps in a thread's descriptor, which begins or ends at the thread pointer. */
#include <pthread.h>

#include "unwind/arch/cpu.h"
#include "unwind/libc/libc.h"

enum {
  /* Where the thread pointer points into it, it begins with a larger header. */
  HEADER_BYTES = TLS_IS_ABOVE_THREAD_POINTER ? 192 : 704,
  DESCRIPTOR_BYTES = HEADER_BYTES + 1344, /* No version's is smaller. */
  /* The stack's base and size come after the thread's keys, whose values may be anything. */
  FIRST_BOUNDS_OFFSET = HEADER_BYTES + 848,
  MAX_ABOVE_DESCRIPTOR = TLS_IS_ABOVE_THREAD_POINTER ? 1 << 20 : 2 * PAGE_BYTES,
};

/* Each is 0 until it is found, and is only a hint. */
static START_UP_DATA _Atomic uint64_t bounds_offset;
static START_UP_DATA _Atomic uint64_t descriptor_without_bounds; /* The main thread's. */

static uint64_t own_descriptor(void) {
  return TLS_IS_ABOVE_THREAD_POINTER ? (uint64_t)pthread_self() : thread_pointer();
}

/* The base, if the two words at `offset` describe memory that has the descriptor at its top. A
   runtime's own thread block may be smaller than glibc's, so only the thread pointer's page is read. */
static uint64_t stack_base(uint64_t descriptor, uint64_t offset) {
  const uint64_t page = page_start(TLS_IS_ABOVE_THREAD_POINTER ? thread_pointer() : descriptor);
  if (descriptor - page + offset > PAGE_BYTES - 2 * sizeof(uint64_t))
    return 0;
  const uint64_t base = load_word(descriptor + offset);
  const uint64_t end = base + load_word(descriptor + offset + sizeof(uint64_t));
  return end - descriptor - DESCRIPTOR_BYTES < MAX_ABOVE_DESCRIPTOR && base < descriptor ? base : 0;
}

static COLD uint64_t find_bounds_offset(uint64_t descriptor) {
  for (uint64_t offset = FIRST_BOUNDS_OFFSET; offset < DESCRIPTOR_BYTES; offset += sizeof offset) {
    if (stack_base(descriptor, offset) != 0) {
      STORE_RELAXED(bounds_offset, offset);
      return offset;
    }
  }
  STORE_RELAXED(descriptor_without_bounds, descriptor);
  return 0;
}

uint64_t thread_stack_top(uint64_t address) {
  const uint64_t descriptor = own_descriptor();
  uint64_t offset = LOAD_RELAXED(bounds_offset);
  if (offset == 0 && LOAD_RELAXED(descriptor_without_bounds) != descriptor)
    offset = find_bounds_offset(descriptor);
  const bool is_on_it =
      offset != 0 && address < descriptor && stack_base(descriptor, offset) - 1 < address;
  return is_on_it ? descriptor : 0;
}

/* glibc opens it by this name, whichever unwinder the program is linked with. */
const char *const libc_unwinder_name = "libgcc_s.so.1";

bool is_thread_cancellation(const void *exception) {
  return address_of(exception) - own_descriptor() < DESCRIPTOR_BYTES;
}
