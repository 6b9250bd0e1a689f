// Programs and sanitizers interpose _Unwind_RaiseException, and expect to see rethrows there too.
//
// RUN: %cxx -O2 %s -rdynamic -o %t && %t | FileCheck %s
// RUN: %preloaded %t | FileCheck %s
// RUN: %cxx -O2 %s -rdynamic %link -o %t && %unwound %t | FileCheck %s

// CHECK:      throw: 1 raises
// CHECK-NEXT: rethrow: 2 raises
// CHECK-NEXT: rethrow_exception: 3 raises

#include <dlfcn.h>
#include <stdio.h>
#include <unwind.h>

#include <exception>

static volatile int raises;

_Unwind_Reason_Code _Unwind_RaiseException(_Unwind_Exception *exception) {
  void *next = dlsym(RTLD_NEXT, "_Unwind_RaiseException");
  raises = raises + 1;
  const volatile auto reason = reinterpret_cast<decltype(&_Unwind_RaiseException)>(next)(exception);
  return reason;
}

int main() {
  try {
    try {
      try {
        throw 1;
      } catch (int) {
        printf("throw: %d raises\n", raises);
        throw;
      }
    } catch (int) {
      printf("rethrow: %d raises\n", raises);
      std::rethrow_exception(std::current_exception());
    }
  } catch (int) {
    printf("rethrow_exception: %d raises\n", raises);
  }
}
