// The unwinder never allocates, cold or warm: the one allocation is the C++ runtime's exception.
//
// RUN: %cxx -O2 %s -o %t && %preloaded %t | FileCheck %s
// CHECK:      cold: 1 allocations, 10 cleanups
// CHECK-NEXT: warm: 100 allocations, 1000 cleanups

#include <stdio.h>

#include "Inputs/workload.h"

static volatile int allocations;

// A bump allocator in place of glibc's. Its memory is zero and never reused.
extern "C" {
void *aligned_alloc(size_t alignment, size_t size) noexcept {
  alignas(4096) static char arena[1 << 20];
  static size_t used;
  allocations = allocations + 1;
  const size_t start = (used + alignment - 1) & -alignment;
  used = start + size;
  return used <= sizeof arena ? arena + start : nullptr;
}
void *malloc(size_t size) noexcept {
  return aligned_alloc(16, size);
}
void *calloc(size_t count, size_t size) noexcept {
  return aligned_alloc(16, count * size);
}
void *realloc(void *, size_t) noexcept {
  abort();
}
int posix_memalign(void **, size_t, size_t) noexcept {
  abort();
}
void free(void *) noexcept {}
}

static void measure(const char *title, int rounds) {
  allocations = 0;
  cleanups = 0;
  for (int round = 0; round < rounds; round++)
    throw_and_rethrow();
  printf("%s: %d allocations, %d cleanups\n", title, allocations, cleanups);
}

int main() {
  measure("cold", 1);
  measure("warm", 100);
}
