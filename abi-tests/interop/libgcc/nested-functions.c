// The two helpers for code that is written at run time leave it runnable.
//
// RUN: %cc %s -o %t -lgcc_s && env LD_PRELOAD=%dropin LD_DEBUG=bindings %t 2> %t.log | FileCheck %s
// RUN: grep -F 'to %dropin' %t.log | grep -E '__clear_cache|__enable_execute_stack' | count 2
// CHECK: returned 42

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

void clear_cache(void *begin, void *end) __asm__("__clear_cache");
void __enable_execute_stack(void *address);

int main(void) {
  static const unsigned char return_42[] = {0xb8, 42, 0, 0, 0, 0xc3};
  const int access = PROT_READ | PROT_WRITE | PROT_EXEC;
  char *code = mmap(NULL, 4096, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, return_42, sizeof return_42);
  __enable_execute_stack(code);
  clear_cache(code, code + sizeof return_42);
  printf("returned %d\n", ((int (*)(void))code)());
}
