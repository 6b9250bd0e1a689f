#include "unwind/core/base/system.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Valgrind would report a probe as a use of whatever it lands on. */
static void pause_valgrind_reports(int64_t change) {
  enum { CHANGE_ERROR_DISABLEMENT = 0x1801 };
  tell_valgrind((const uint64_t[6]){CHANGE_ERROR_DISABLEMENT, (uint64_t)change});
}

/* A wait reads the word, and returns at once since it has some other value. Every lock makes this
   call, so sandboxes allow it. Where it is refused the page is believed, as libgcc believes it. */
bool system_page_is_readable(uint64_t address) {
  enum { UNLIKELY_VALUE = 0x6b1d93e7 };
  static const uint64_t no_time[2];
  pause_valgrind_reports(1);
  const int64_t result = system_call(SYS_futex, page_start(address), FUTEX_WAIT_PRIVATE,
                                     UNLIKELY_VALUE, address_of(no_time), 0);
  pause_valgrind_reports(-1);
  return result != -EFAULT || page_is_only_tagged(page_start(address));
}

bool system_range_is_readable(uint64_t address, uint64_t size) {
  uint64_t end;
  if (__builtin_add_overflow(address, size, &end))
    return false;
  for (uint64_t page = page_start(address); page < end; page += PAGE_BYTES)
    if (!system_page_is_readable(page))
      return false;
  return true;
}

static bool read_after_probe(void *data, uint64_t address, void *out, size_t size) {
  (void)data;
  if (!system_range_is_readable(address, size))
    return false;
  load_bytes(address, out, size);
  return true;
}

const struct memory probed_memory = {.read = read_after_probe};

void *system_map(size_t size) {
  const int64_t result = system_call(SYS_mmap, 0, size, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS, UINT64_MAX);
  return result < 0 ? NULL : pointer_at((uint64_t)result);
}

void system_unmap(void *pages, size_t size) {
  system_call(SYS_munmap, address_of(pages), size, 0, 0, 0);
}
