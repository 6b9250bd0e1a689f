// Under a seccomp filter that kills the process for any call but a lock's wait, first throws and
// backtraces work, and a wild stack pointer is noticed. If the filter refuses that call too, sound
// stacks still unwind.
//
// REQUIRES: x86_64
// RUN: %plugin -o %t.so
// RUN: %cxx -O2 %include %s %with_dropin -o %t
// RUN: %t %t.so 0 | FileCheck %s --check-prefixes=CHECK,PROBES
// RUN: %t %t.so 1 | FileCheck %s

// CHECK:       caught, with errno kept
// CHECK-NEXT:  cached many sites
// PROBES-NEXT: noticed the wild stack

#include <linux/futex.h>
#include <stdlib.h>
#include <uncoil.h>

#include "Inputs/fiber.h"
#include "Inputs/other-code.h"
#include "sandbox.h"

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
  const bool refuses = atoi(argv[2]) != 0;
  ENTER_SANDBOX(
      SANDBOX_KILL, ALLOW_CALL(write), ALLOW_CALL(exit_group),
      ON_CALL_WITH(futex, 1, FUTEX_WAIT_PRIVATE, refuses ? SANDBOX_REFUSE : SANDBOX_ALLOW));

  errno = EDOM;
  REQUIRE(catch_through_other_code(throw_from_large_frame) && errno == EDOM);
  say("caught, with errno kept\n");
  for (int i = 0; i < 1000; i++)
    REQUIRE(step_from(many_addresses + i, guarded.low) == UNCOIL_END_OF_STACK);
  say("cached many sites\n");
  if (!refuses) {
    REQUIRE(step_from(many_addresses, guarded.low - 8) == UNCOIL_UNREADABLE_MEMORY);
    REQUIRE(errno == EDOM);
    say("noticed the wild stack\n");
  }
  _exit(0);
}
