// uncoil_set_cfa_convention applies to one callback, at once, and outranks UNCOIL_CFA.
//
// RUN: %compile_probe -o %t.o && %cc %include %s %t.o %link -o %t
// RUN: %unwound %t | %check_meanings --check-prefixes=CHECK,UNSET
// RUN: %unwound UNCOIL_CFA=gcc %t | %check_meanings --check-prefixes=CHECK,SET
// RUN: %preloaded UNCOIL_CFA=%basename_t.tmp=gcc %t | %check_meanings --check-prefixes=CHECK,SET

#include <stdio.h>
#include <uncoil.h>

#include "cfa-probe.h"

static void set_all(uncoil_cfa_convention convention) {
  for (int i = 0; i < 3; i++)
    uncoil_set_cfa_convention(probe_callbacks[i], convention);
}

static uncoil_status set_dummy(int number, uncoil_cfa_convention convention) {
  static char never_called[300];
  return uncoil_set_cfa_convention((uncoil_callback)&never_called[number], convention);
}

int main(void) {
  // CHECK: all: [[PSABI]]
  set_all(UNCOIL_CFA_PSABI);
  probe("all");

  // CHECK-NEXT: one more: personality gcc gcc, stop psabi, trace psabi
  // CHECK-NEXT: one more: personality gcc gcc, stop gcc, trace psabi
  // CHECK-NEXT: one more: [[GCC]]
  for (int i = 0; i < 3; i++) {
    uncoil_set_cfa_convention(probe_callbacks[i], UNCOIL_CFA_GCC);
    probe("one more");
  }

  // UNSET-NEXT: forgotten: [[PSABI]]
  // SET-NEXT:   forgotten: [[GCC]]
  set_all(UNCOIL_CFA_DEFAULT);
  probe("forgotten");

  // UNCOIL_INVALID_ARGUMENT
  // CHECK-NEXT: null 12, unknown convention 12
  printf("null %d, unknown convention %d\n", uncoil_set_cfa_convention(NULL, UNCOIL_CFA_GCC),
         set_dummy(0, (uncoil_cfa_convention)3));

  // UNCOIL_NO_MEMORY
  // CHECK-NEXT: room for 256, then 13
  // CHECK-NEXT: change when full 0, forget 0, reuse 0
  int count = 0;
  while (count < 299 && set_dummy(count, UNCOIL_CFA_GCC) == UNCOIL_OK)
    count++;
  printf("room for %d, then %d\n", count, set_dummy(count, UNCOIL_CFA_GCC));
  printf("change when full %d, ", set_dummy(1, UNCOIL_CFA_PSABI));
  printf("forget %d, ", set_dummy(0, UNCOIL_CFA_DEFAULT));
  printf("reuse %d\n", set_dummy(count, UNCOIL_CFA_GCC));
}
