/* What the unwinder and the registry ask about the process and its threads. */
#include <pthread.h>

#include "unwind/libc/libc.h"

/* By the name that a program may not define for itself. */
extern char **__environ;

START_UP_CODE char **environment(void) {
  return __environ;
}

/* A part of a thread's descriptor, whose place differs between versions. musl maps a guard, the stack
   and the descriptor together. pthread_getattr_np is no use: it makes system calls in the main thread. */
struct thread_mapping {
  uint64_t base, size, stack_top, stack_size;
};

uint64_t thread_stack_top(uint64_t address) {
  enum { FIRST_OFFSET = 40, LAST_OFFSET = 128 };
  const uint64_t descriptor = (uint64_t)pthread_self();
  for (uint64_t offset = FIRST_OFFSET; offset <= LAST_OFFSET; offset += sizeof offset) {
    struct thread_mapping found;
    __builtin_memcpy(&found, pointer_at(descriptor + offset), sizeof found);
    const uint64_t bottom = found.stack_top - found.stack_size;
    if ((found.base | found.size | bottom) % PAGE_BYTES == 0 && found.base != 0 &&
        found.base <= bottom && bottom < found.stack_top && found.stack_top <= descriptor &&
        descriptor - found.base < found.size)
      return address - bottom < found.stack_size ? found.stack_top : 0;
  }
  return 0;
}

/* musl does not unwind to cancel a thread. */
bool is_thread_cancellation(const void *exception) {
  (void)exception;
  return false;
}

/* dlclose unloads nothing. */
void libc_call_at_unloading(void (*release)(void)) {
  (void)release;
}

/* musl opens no unwinder of its own. */
const char *const libc_unwinder_name = NULL;
