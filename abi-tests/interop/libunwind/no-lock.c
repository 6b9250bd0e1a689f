// With code registered, the system's libgcc_s locks in _Unwind_Find_FDE. A walk through code that has
// no table must not ask it, or a signal during a throw would deadlock.
//
// REQUIRES: x86_64
// RUN: %cc -O2 -fno-asynchronous-unwind-tables -fno-omit-frame-pointer -c \
// RUN:   %root/abi-tests/core/backtrace/Inputs/no-table.c -o %t.o
// RUN: %compile -O1 -rdynamic %s %t.o %link_ours -lgcc_s -o %t
// RUN: %on_ours %t

#include <stdbool.h>

#include "Inputs/unw.h"

void call_without_table(int depth, void (*callee)(void));
void __register_frame(const void *table);

static bool is_walking;

int pthread_mutex_lock(void *mutex) {
  REQUIRE(mutex != NULL && !is_walking);
  return 0;
}

int pthread_mutex_unlock(void *mutex) {
  return mutex == NULL;
}

static void walk(void) {
  is_walking = true;
  REQUIRE(unw_backtrace((void *[16]){0}, 16) > 4);
  is_walking = false;
}

int main(void) {
  /* A CIE, and the table's end. */
  static const _Alignas(8) uint8_t table[20] = {12, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0x78, 16};
  __register_frame(table);
  call_without_table(2, walk);
}
