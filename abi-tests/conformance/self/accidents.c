// A crash, a hang or a missing symbol is the result of one test, and the run finishes.
//
// RUN: %cc -shared -fPIC %s -o %t.so
// RUN: not %grade --strict %t.so --only 'psabi/(lsda|forced_has|delete_|routines)|gnu/backtrace_order' | FileCheck %s
//
// CHECK:      FAILED psabi/lsda
// CHECK-NEXT:   expected: `the LSDA of middle`
// CHECK-NEXT:   came: a crash (SIGSEGV)
// CHECK:      FAILED psabi/forced_has_one_phase
// CHECK:        came: a hang (busy)
// CHECK:      FAILED psabi/routines_exist
// CHECK:        came: `_Unwind_Resume is missing`
// CHECK:      READING psabi/delete_without_cleanup
// CHECK-NEXT:   missing symbol _Unwind_DeleteException
// CHECK:      FAILED gnu/backtrace_order
// CHECK:        came: a hang (blocked)
// CHECK:      0 of 8 requirements met
#include <signal.h>
#include <unistd.h>

void _Unwind_RaiseException(void) {
  raise(SIGSEGV);
}

void _Unwind_ForcedUnwind(void) {
  for (volatile int spinning = 1; spinning;)
    continue;
}

void _Unwind_Backtrace(void) {
  pause();
}
