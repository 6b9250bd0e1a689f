// glibc's backtrace() runs on uncoil however that came in, and no program is tied to it by that.
//
// RUN: %cc -O1 %include %s -o %t && %unwound --walks LD_PRELOAD=%build/libuncoil.so.1 %t
// RUN: %cc -O1 %include %s -L%build -l:libuncoil.a -o %t && %unwound --walks %t
// RUN: for linker in $TEST_LINKERS; do \
// RUN:   %cc -O1 %include -fuse-ld=$linker %s %link -o %t && %unwound --walks %t || exit 1; \
// RUN: done
//
// Linked against the drop-in, it still runs on the system's libgcc_s. gold must see libc first.
// RUN: for linker in $TEST_LINKERS; do \
// RUN:   %cc -O1 %include -fuse-ld=$linker %s -Wl,--no-as-needed -lc %dropin -o %t && %t && \
// RUN:   %unwound --walks LD_PRELOAD=%dropin %t || exit 1; \
// RUN: done
// RUN: for linker in ${TEST_LINKERS/gold}; do \
// RUN:   %cc -O1 %include -fuse-ld=$linker %s -Wl,--no-as-needed %dropin -o %t && %t && \
// RUN:   %unwound --walks LD_LIBRARY_PATH=%build %t || exit 1; \
// RUN: done
//
// A library's own function of that name keeps its callers, and a program's own still links.
// RUN: echo 'int backtrace(void) { _exit(0); }' | %cc -include unistd.h -fPIC -c -xc - -o %t.own.o
// RUN: %cc -shared %t.own.o -o %t.own.so && %cc -DMUST_NOT_RETURN %include %s %t.own.so -o %t
// RUN: env LD_PRELOAD=%dropin %t
// RUN: %cc -DMUST_NOT_RETURN %include %s %t.own.o -L%build -l:libuncoil.a -o %t && %t

#include <execinfo.h>

#include "require.h"

int main(void) {
  void *addresses[8];
  REQUIRE(backtrace(addresses, 8) >= 3 && addresses[1] == __builtin_return_address(0));
  REQUIRE(backtrace(addresses, 0) == 0 && backtrace(addresses, -1) == 0);
#ifdef MUST_NOT_RETURN
  return 1;
#endif
}
