// Adding and removing a few hundred functions, over and over, makes no system call. Giving pages
// back would interrupt every thread that is throwing.
//
// REQUIRES: strace
// RUN: %cc -O1 %include %s %link -o %t && strace -o %t.log %t && FileCheck %s < %t.log
// CHECK:      write(-1, "begin"
// CHECK-NEXT: write(-1, "end"
#include <stdlib.h>
#include <sys/mman.h>
#include <uncoil/jit.h>
#include <unistd.h>

enum { COUNT = 400, SIZE = 16 };

static void add_and_remove(const char *code) {
  for (size_t i = 0; i < COUNT; i++)
    if (uncoil_jit_commit(uncoil_jit_begin("function"), code + i * SIZE, SIZE) != UNCOIL_OK)
      abort();
  for (size_t i = 0; i < COUNT; i++)
    if (uncoil_jit_remove(code + i * SIZE) != UNCOIL_OK)
      abort();
}

int main(void) {
  const char *code = mmap(NULL, COUNT * SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  add_and_remove(code);
  write(-1, "begin", 5);
  for (int lap = 0; lap < 3; lap++)
    add_and_remove(code);
  write(-1, "end", 3);
}
