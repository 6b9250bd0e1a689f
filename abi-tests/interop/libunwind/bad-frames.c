// Junk gets an error code, a wild call is stepped out of, unw_flush_cache really forgets, and with
// UNW_CACHE_NONE a step needs no flush.
//
// REQUIRES: x86_64
// RUN: %compile -O1 -fno-omit-frame-pointer %s %link_ours -o %t
// RUN: %on_ours %t

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "Inputs/unw.h"

static NOINLINE int step_with(int index, greg_t value) {
  ucontext_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  context.uc_mcontext.gregs[index] = value;
  REQUIRE(unw_init_local(&cursor, &context) == 0);
  const uint64_t ip = register_of(&cursor, IP);
  const int status = unw_step(&cursor);
  REQUIRE(status > 0 || (register_of(&cursor, IP) == ip && unw_step(&cursor) == status));
  return status;
}

/* Its table has an instruction to overwrite: DW_CFA_def_cfa_offset 16, after a mark. */
int patched(int (*callee)(void));
__asm__(".text\n"
        "patched: .cfi_startproc\n"
        "  push %rax; .cfi_escape 0x2e, 0x5b, 0x2e, 0, 0x0e, 16\n"
        "  call *%rdi\n"
        "  pop %rcx; .cfi_def_cfa_offset 8\n"
        "  ret; .cfi_endproc\n");

static int count_frames(void) {
  void *addresses[16];
  return unw_backtrace(addresses, 16);
}

static int count_steps(void) {
  ucontext_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  REQUIRE(unw_init_local(&cursor, &context) == 0);
  int count = 1;
  while (unw_step(&cursor) > 0)
    count++;
  return count;
}

static void check_flush(void) {
  extern char edata[], etext[];
  const int whole = patched(count_frames);
  REQUIRE(whole > 3 && patched(count_frames) == whole && patched(count_frames) == whole);
  volatile char *at = etext;
  while (at[0] != 0x2e || at[1] != 0x5b || at[2] != 0x2e)
    REQUIRE(++at < edata);
  at += 4;
  REQUIRE(mprotect((void *)((uint64_t)at & -4096), 2, PROT_READ | PROT_WRITE) == 0);
  at[0] = 0x07; /* DW_CFA_undefined, of the return address. */
  unw_flush_cache(unw_local_addr_space, (uint64_t)patched, (uint64_t)patched + 5);
  REQUIRE(patched(count_frames) == 2 && patched(count_frames) == 2);
  at[0] = 0x0e;
  unw_flush_cache(unw_local_addr_space, 0, 0);
  REQUIRE(patched(count_frames) == whole);

  enum { CACHE_NONE, CACHE_GLOBAL };
  for (volatile int policy = CACHE_NONE; policy <= CACHE_GLOBAL; policy++) {
    REQUIRE(unw_set_caching_policy(unw_local_addr_space, policy) == 0);
    for (volatile int round = 0; round < 2; round++) {
      at[0] = round == 0 ? 0x0e : 0x07;
      REQUIRE(patched(count_steps) == (round == 1 && policy == CACHE_NONE ? 2 : whole));
    }
  }
}

static void on_wild_call(int number, siginfo_t *information, void *context) {
  (void)number, (void)information;
  /* Without UNW_INIT_SIGNAL_FRAME, as many programs do it. */
  unw_cursor_t cursor;
  char name[16];
  void *addresses[2];
  REQUIRE(unw_init_local(&cursor, context) == 0 && register_of(&cursor, IP) == 16);
  REQUIRE(unw_step(&cursor) == 1 && unw_get_proc_name(&cursor, name, sizeof name, NULL) == 0);
  REQUIRE(strcmp(name, "main") == 0 && unw_backtrace2(addresses, 2, context, 1) == 2);
  REQUIRE(addresses[0] == (void *)16 && addresses[1] == (void *)register_of(&cursor, IP));
  while (unw_step(&cursor) > 0)
    continue;
  REQUIRE(unw_resume(&cursor) == E_INVALIDIP && unw_step(&cursor) == 0);
  exit(0);
}

int main(void) {
  uint64_t junk_frame[2] = {0, 16};
  REQUIRE(step_with(REG_RAX, 0) == 1);
  REQUIRE(step_with(REG_RBP, 4096) == E_BADFRAME && step_with(REG_RBP, -16) == E_BADFRAME);
  REQUIRE(step_with(REG_RBP, (greg_t)junk_frame) == E_INVALIDIP);
  REQUIRE(step_with(REG_RIP, 16) == E_INVALIDIP);
  REQUIRE(unw_init_local(&(unw_cursor_t){0}, NULL) == E_INVAL);
  REQUIRE(unw_backtrace(NULL, 4) == 0 && unw_backtrace((void *[1]){0}, -1) == 0);
  check_flush();
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_wild_call, .sa_flags = SA_SIGINFO},
            NULL);
  void (*volatile wild)(void) = (void (*)(void))16;
  wild();
  return 1;
}
