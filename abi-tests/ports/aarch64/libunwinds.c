// Both stand-ins for libunwind walk as the real libraries do, through a signal frame too; read x19 to
// x28 and d8 to d15; and resume a frame with them. nongnu's serves a program built with either header.
//
// REQUIRES: aarch64, debian-arm64
// RUN: real=%debian_arm64/usr/lib && build() { %cc -O1 %include %s -Wl,--allow-shlib-undefined "$@"; }
// RUN: export LD_LIBRARY_PATH=$real/aarch64-linux-gnu:%debian_arm64/lib/aarch64-linux-gnu
// RUN: build -idirafter %debian_arm64/usr/include/aarch64-linux-gnu $real/aarch64-linux-gnu/libunwind.so.8 -o %t
// RUN: %t > %t.real && grep -c 'x19 119, x28 128, sp is sp' %t.real | grep -x 2
// RUN: %unwound --walks LD_LIBRARY_PATH=%build/libunwind %t | diff - %t.real
// RUN: build -I%build/libunwind/include -L%build/libunwind -lunwind -o %t
// RUN: %unwound --walks LD_LIBRARY_PATH=%build/libunwind %t | FileCheck %s
// RUN: build -I%build/libunwind/include -static -L%build/libunwind -lunwind -o %t
// RUN: %unwound --walks %t | FileCheck %s
//
// RUN: build -I%build/llvm/include -L%build/llvm -lunwind -o %t
// RUN: env LD_LIBRARY_PATH=$real/llvm-14/lib %t | FileCheck %s
// RUN: %unwound --walks LD_LIBRARY_PATH=%build/llvm %t | FileCheck %s
// CHECK:      call: x19 119, x28 128, sp is sp, 0 wrong
// CHECK-NEXT: signal: x19 119, x28 128, sp is sp, 0 wrong

#define UNW_LOCAL_ONLY
#include <libunwind.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "Inputs/catcher.h"
#include "require.h"

#ifdef _LIBUNWIND_VERSION
#define REGISTER_NAME(cursor, number) unw_regname(cursor, number)
#else
#define REGISTER_NAME(cursor, number) unw_regname(number)
#endif

static void resume_catcher(int signal) {
  (void)signal;
  __asm__ volatile("mov x19, 0; mov x28, 0" ::: "x19", "x28");
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  REQUIRE(unw_init_local(&cursor, &context) == 0);
  unw_word_t ip = 0, x19, x28;
  while (ip - (uintptr_t)catcher > (uintptr_t)catcher_pad - (uintptr_t)catcher)
    REQUIRE(unw_step(&cursor) > 0 && unw_get_reg(&cursor, UNW_REG_IP, &ip) == 0);
  REQUIRE(unw_get_reg(&cursor, UNW_AARCH64_X19, &x19) == 0 &&
          unw_get_reg(&cursor, UNW_AARCH64_X28, &x28) == 0);
  printf("x19 %lu, x28 %lu, sp is %s, ", x19, x28, REGISTER_NAME(&cursor, UNW_REG_SP));
#if !defined(_LIBUNWIND_VERSION) && !defined(UNCOIL_LIBUNWIND_CPU_H)
  raise_something(); /* nongnu 1.6's unw_getcontext does not save d8 to d15. */
#else
  unw_fpreg_t d9;
  REQUIRE(unw_get_fpreg(&cursor, UNW_AARCH64_V9, &d9) == 0 &&
          memcmp(&d9, &(uint64_t){131}, 8) == 0);
#endif
  REQUIRE(unw_set_reg(&cursor, UNW_REG_IP, (uintptr_t)catcher_pad) == 0);
  for (int number = 0; number < 4; number++)
    REQUIRE(unw_set_reg(&cursor, UNW_AARCH64_X0 + number, 100 + number) == 0);
  unw_resume(&cursor);
  abort();
}

static void send_signal(void) {
  raise(SIGUSR1);
  abort();
}

int main(void) {
  signal(SIGUSR1, resume_catcher);
  printf("call: ");
  printf("%lu wrong\nsignal: ", catcher(resume_catcher, NULL));
  printf("%lu wrong\n", catcher(send_signal, NULL));
}
