// A program that confines itself to the system calls that it needs under libgcc_s, and is killed
// for any other, can throw for the first time, from thousands of places and through a deep stack.
//
// RUN: %cxx -O1 %include %s -o %t && %t | FileCheck %s
// RUN: env LD_PRELOAD=%dropin %t uncoil | FileCheck %s
// CHECK: caught all

#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "require.h"

#define ALLOW(name)                                                                                \
  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1),                                           \
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

enum { PLACES = 5000, PLACE_BYTES = 8 };

extern "C" char places[];
asm(".pushsection .text\n"
    ".balign 8\n"
    "places: .rept 5000\n"
    "  .cfi_startproc; push %rax; .cfi_def_cfa_offset 16; call *%rdi; ud2; .cfi_endproc\n"
    "  .balign 8\n"
    ".endr\n"
    ".popsection");

static int cleanups;

[[gnu::noinline]] static void descend(int depth) {
  struct Cleanup {
    ~Cleanup() {
      cleanups++;
    }
  } cleanup;
  char space[6000];
  asm volatile("" ::"r"(space) : "memory");
  if (depth == 1)
    throw 1;
  descend(depth - 1);
}

int main(int argc, char **) {
  REQUIRE((dlsym(RTLD_DEFAULT, "uncoil_is_active") != nullptr) == (argc == 2));
  // malloc needs brk, and libgcc's first throw calls pthread_once, which needs futex.
  sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      ALLOW(brk),
      ALLOW(futex),
      ALLOW(getrandom),
      ALLOW(write),
      ALLOW(exit_group),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
  };
  const sock_fprog program = {sizeof rules / sizeof *rules, rules};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);

  for (int i = 0; i < PLACES; i++) {
    try {
      using Place = void(void (*)());
      reinterpret_cast<Place *> (&places[i * PLACE_BYTES])([] { descend(2); });
    } catch (int) {
    }
  }
  try {
    descend(500);
  } catch (int) {
  }
  REQUIRE(cleanups == 2 * PLACES + 500 && write(STDOUT_FILENO, "caught all\n", 11) == 11);
}
