// Under a seccomp filter that kills the process for any call but futex, first throws and
// backtraces work, and a wild stack pointer is noticed. If the filter refuses to requeue, the
// probes use rt_sigprocmask; if it refuses that too, sound stacks still unwind.
//
// RUN: %plugin -o %t.so
// RUN: %cxx -O2 %include %s %with_dropin -o %t
// RUN: %t %t.so 0 | FileCheck %s --check-prefixes=CHECK,PROBES
// RUN: %t %t.so 1 | FileCheck %s --check-prefixes=CHECK,PROBES
// RUN: %t %t.so 2 | FileCheck %s

// CHECK:       caught, with errno kept
// CHECK-NEXT:  cached many sites
// PROBES-NEXT: noticed the wild stack

#include <errno.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <uncoil.h>

#include "Inputs/fiber.h"
#include "Inputs/other-code.h"

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, field))
#define ANSWER(action) BPF_STMT(BPF_RET | BPF_K, action)
#define ON(value, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1), ANSWER(action)

static void enter_sandbox(int refusals) {
  const uint32_t allow = SECCOMP_RET_ALLOW, refuse = SECCOMP_RET_ERRNO | EPERM;
  const uint32_t kill = SECCOMP_RET_KILL_PROCESS;
  const uint32_t on_sigprocmask[] = {kill, allow, refuse};
  sock_filter rules[] = {
      LOAD(nr),
      ON(SYS_write, allow),
      ON(SYS_exit_group, allow),
      ON(SYS_rt_sigprocmask, on_sigprocmask[refusals]),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_futex, 1, 0),
      ANSWER(kill),
      LOAD(args[1]),
      ON(FUTEX_CMP_REQUEUE_PRIVATE, refusals == 0 ? allow : refuse),
      ANSWER(kill),
  };
  const sock_fprog program = {sizeof rules / sizeof *rules, rules};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

static void say(const char *line) {
  REQUIRE(write(STDOUT_FILENO, line, strlen(line)) > 0);
}

static void throw_from_large_frame() {
  char padding[40000];
  asm volatile("" ::"r"(padding) : "memory");
  throw 1;
}

extern "C" const char many_addresses[];
asm(".pushsection .text\n"
    "many_addresses: .cfi_startproc\n"
    "  .fill 1000, 1, 0x90\n"
    "  .cfi_endproc\n"
    ".popsection");

static uncoil_status step_from(const char *address, const void *sp) {
  ucontext_t context = {};
  context.uc_mcontext.gregs[REG_RIP] = reinterpret_cast<greg_t>(address);
  context.uc_mcontext.gregs[REG_RSP] = reinterpret_cast<greg_t>(sp);
  uncoil_cursor cursor;
  REQUIRE(uncoil_cursor_init_signal(&cursor, &context) == UNCOIL_OK);
  return uncoil_cursor_step(&cursor);
}

int main(int, char **argv) {
  plugin = new Plugin(argv[1]);
  generated = new Generated;
  generated->define();
  const Stack guarded(4096);
  const int refusals = atoi(argv[2]);
  enter_sandbox(refusals);

  errno = EDOM;
  REQUIRE(catch_through_other_code(throw_from_large_frame) && errno == EDOM);
  say("caught, with errno kept\n");
  for (int i = 0; i < 1000; i++)
    REQUIRE(step_from(many_addresses + i, guarded.low) == UNCOIL_END_OF_STACK);
  say("cached many sites\n");
  if (refusals < 2) {
    REQUIRE(step_from(many_addresses, guarded.low - 8) == UNCOIL_UNREADABLE_MEMORY);
    REQUIRE(errno == EDOM);
    say("noticed the wild stack\n");
  }
  _exit(0);
}
