/* What Linux keeps for a thread, and saves for a signal, on x86-64. */
#pragma once

/* The registers come after the flags, a link and a stack_t. */
enum { UCONTEXT_REGISTERS = 40, UCONTEXT_BYTES = UCONTEXT_REGISTERS + 17 * SLOT_BYTES };
enum { TLS_IS_ABOVE_THREAD_POINTER = false };

ALWAYS_INLINE uint64_t thread_pointer(void) {
  uint64_t pointer;
  __asm__ volatile("movq %%fs:0, %0" : "=r"(pointer));
  return pointer;
}

ALWAYS_INLINE uint64_t cpu_tick(void) {
  return __builtin_ia32_rdtsc();
}

ALWAYS_INLINE uint64_t ucontext_at(uint64_t sp) {
  return sp;
}

ALWAYS_INLINE uint64_t place_in_ucontext(uint64_t ucontext, uint32_t number) {
  /* The kernel's order is r8 to r15, rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp, rip. */
  static const uint8_t order[UNCOIL_REGISTER_COUNT] = {13, 12, 14, 11, 9, 8, 10, 15, 0,
                                                       1,  2,  3,  4,  5, 6, 7,  16};
  return ucontext + UCONTEXT_REGISTERS + order[number] * sizeof(uint64_t);
}

ALWAYS_INLINE uint64_t libgcc_signal_cfa(uint64_t ucontext, uint64_t sp) {
  (void)ucontext;
  return sp;
}

ALWAYS_INLINE void abandon_ucontext(uint64_t ucontext) {
  (void)ucontext;
}

ALWAYS_INLINE bool page_is_only_tagged(uint64_t page) {
  (void)page;
  return false;
}
