// A sanitizer still sees the calls of backtrace(), and so still checks their buffers.
//
// REQUIRES: asan
// RUN: %cc -fsanitize=address -c %s -o %t.o
// RUN: %cc -fsanitize=address %t.o %link -o %t && not %t 2>&1 | FileCheck %s
// RUN: %cc -fsanitize=address %t.o -L%build -l:libuncoil.a -o %t && not %t 2>&1 | FileCheck %s
// RUN: %cc -fsanitize=address %t.o -o %t
// RUN: not env ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=%dropin %t 2>&1 | FileCheck %s

// CHECK: AddressSanitizer: heap-buffer-overflow
// CHECK: #0 {{.*}}backtrace

#include <execinfo.h>
#include <stdlib.h>

int main(void) {
  backtrace(malloc(sizeof(void *)), 2);
}
