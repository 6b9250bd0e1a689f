/* What Linux keeps for a thread, and saves for a signal, on AArch64. */
#pragma once

#include <sys/auxv.h>
#include <sys/syscall.h>

/* After the general registers comes a list of records, of which the vectors' is always the first. */
enum {
  SIGINFO_BYTES = 128,
  UCONTEXT_MCONTEXT = 176,
  UCONTEXT_REGISTERS = 184,
  UCONTEXT_RECORDS = 464,
  VECTOR_BYTES = 16,
  UCONTEXT_V8 = UCONTEXT_RECORDS + 16 + 8 * VECTOR_BYTES,
  UCONTEXT_BYTES = UCONTEXT_V8 + 8 * VECTOR_BYTES,
  TLS_IS_ABOVE_THREAD_POINTER = true,
};

/* Linux 5.14 can be asked to fault a page in, which looks at no tag. An emulator may pretend that such
   advice always works, so it must also fail for page 0. */
ALWAYS_INLINE bool page_is_only_tagged(uint64_t page) {
  enum { HAS_MEMORY_TAGS = 1 << 18, POPULATE_READ = 22 };
  return (getauxval(AT_HWCAP2) & HAS_MEMORY_TAGS) != 0 &&
         system_call(SYS_madvise, page & -getauxval(AT_PAGESZ), 1, POPULATE_READ, 0, 0) == 0 &&
         system_call(SYS_madvise, 0, 1, POPULATE_READ, 0, 0) != 0;
}

ALWAYS_INLINE uint64_t thread_pointer(void) {
  uint64_t pointer;
  __asm__ volatile("mrs %0, tpidr_el0" : "=r"(pointer));
  return pointer;
}

ALWAYS_INLINE uint64_t cpu_tick(void) {
  uint64_t tick;
  __asm__ volatile("mrs %0, cntvct_el0" : "=r"(tick));
  return tick;
}

ALWAYS_INLINE uint64_t ucontext_at(uint64_t sp) {
  return sp + SIGINFO_BYTES;
}

ALWAYS_INLINE uint64_t place_in_ucontext(uint64_t ucontext, uint32_t number) {
  return number <= UNCOIL_PC
             ? ucontext + UCONTEXT_REGISTERS + number * sizeof(uint64_t)
             : ucontext + UCONTEXT_V8 + (uint64_t)(number - UNCOIL_D8) * VECTOR_BYTES;
}

ALWAYS_INLINE uint64_t libgcc_signal_cfa(uint64_t ucontext, uint64_t sp) {
  (void)sp;
  return ucontext + UCONTEXT_MCONTEXT;
}

/* In matrix.c. */
void save_interrupted_matrix(uint64_t ucontext);

ALWAYS_INLINE void abandon_ucontext(uint64_t ucontext) {
  save_interrupted_matrix(ucontext);
}
