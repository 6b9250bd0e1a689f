// The drop-in has each of libgcc_s's exports, with its version, and libuncoil those of its unwinder.
// __frame_state_for, which x86-64 lacks, gives the same rows.
//
// REQUIRES: aarch64
// RUN: names() { nm -Dj --defined-only $1 | grep @ | sort; }
// RUN: names %system_libgcc > %t.libgcc && test $(wc -l < %t.libgcc) -gt 100
// RUN: names %dropin | comm -23 %t.libgcc - | not grep .
// RUN: names %dropin | comm -13 %t.libgcc - | not grep -Ev '@(UNCOIL|SUNW)_|^(_Unwind_GetCFA|backtrace)@[^@]'
// RUN: names %build/libuncoil.so.1 | comm -23 %t.libgcc - \
// RUN:   | grep -E '_Unwind_|register_frame|personality' | not grep -v _Unwind_GetCFA@@
// RUN: %cc -O2 %s -o %t -lgcc_s && %t > %t.expected && FileCheck %s < %t.expected
// RUN: env LD_PRELOAD=%dropin %t | diff - %t.expected
// CHECK: CFA {{29|31}}+{{[1-9][0-9]*}}, return 30:{{.*}} 19 1 -{{.*}} 30 1 -{{.*}} 72 1 -
// CHECK: no table: (nil)
//
// There is one meaning of _Unwind_GetCFA, however a program is linked.
// RUN: %cc -O2 -DCFA %s -o %t && %t > %t.expected
// RUN: %cc -O2 -DCFA %s %link -o %t && %unwound --walks %t | diff - %t.expected
// RUN: %cc -O2 -DCFA %s -static %static_link -o %t && %unwound --walks %t | diff - %t.expected

#include <stdint.h>
#include <stdio.h>
#include <unwind.h>

#ifdef CFA
static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *local) {
  printf("%ld\n", (intptr_t)local - (intptr_t)_Unwind_GetCFA(context));
  static int depth;
  return depth++ == 0 ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

int main(void) {
  char local[100];
  _Unwind_Backtrace(visit, local);
}
#else
struct frame_state {
  void *cfa, *exception_table;
  long cfa_offset, args_size, operand[98];
  unsigned short cfa_column, return_column;
  char saved[98];
};
struct frame_state *__frame_state_for(void *address, struct frame_state *state);

static __attribute__((noinline)) void show(void) {
  struct frame_state state;
  __frame_state_for(__builtin_extract_return_addr(__builtin_return_address(0)), &state);
  printf("CFA %d+%ld, return %d:", state.cfa_column, state.cfa_offset, state.return_column);
  for (int column = 0; column < 96; column++)
    if (state.saved[column] != 0)
      printf(" %d %d %ld", column, state.saved[column], state.operand[column]);
  printf("\nno table: %p\n", (void *)__frame_state_for(stdout, &state));
}

int main(void) {
  show();
  __asm__ volatile("" ::: "x19", "d8");
}
#endif
