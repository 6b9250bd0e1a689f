#include "unwind/core/base/system.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From the kernel's ABI; older headers lack some. */
enum { FUTEX_COMPARE_AND_REQUEUE = 128 | 4, KERNEL_SIGSET_BYTES = 8 };

int64_t system_call(int64_t number, uint64_t first, uint64_t second, uint64_t third,
                    uint64_t fourth, uint64_t fifth) {
  register uint64_t r10 __asm__("r10") = fourth;
  register uint64_t r8 __asm__("r8") = fifth;
  register uint64_t r9 __asm__("r9") = 0;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

/* Valgrind would report a probe as a use of whatever it lands on. This is its client request to
   pause (1) or resume (-1) reports; on a real CPU the instructions do nothing. */
static void pause_valgrind_reports(int64_t change) {
  const uint64_t request[6] = {0x1801, (uint64_t)change};
  uint64_t result = 0;
  __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n"
                   "xchgq %%rbx, %%rbx"
                   : "+d"(result)
                   : "a"(request)
                   : "cc", "memory");
}

bool system_page_is_readable(uint64_t address) {
  const uint64_t page = page_start(address);
  pause_valgrind_reports(1);
  /* Requeueing no waiters reads the word and changes nothing, and sandboxes allow futex. */
  int64_t result = system_call(SYS_futex, page, FUTEX_COMPARE_AND_REQUEUE, 0, 0, page);
  if (result != 0 && result != -EAGAIN && result != -EFAULT) {
    /* Refused after all. This call reads the set before it rejects the operation. */
    result = system_call(SYS_rt_sigprocmask, UINT32_MAX, page + 8, 0, KERNEL_SIGSET_BYTES, 0);
  }
  pause_valgrind_reports(-1);
  /* With both refused, trust the tables: failing every throw would be worse. */
  return result != -EFAULT;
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
