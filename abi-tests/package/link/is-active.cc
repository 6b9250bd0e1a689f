// uncoil_is_active says no when the library is loaded but libgcc_s comes before it.
//
// RUN: %cxx %include %s %link -o %t
// RUN: %unwound %t | FileCheck %s --check-prefix=YES
// RUN: env UNCOIL_STATS=1 LD_PRELOAD=%system_libgcc %t 2>&1 | FileCheck %s --check-prefix=NO
// RUN: %preloaded %t | FileCheck %s --check-prefix=YES
// YES: active 1, throws 1
// NO:  active 0, throws 0
//
// A program that is not position-independent takes addresses from its own PLT.
// RUN: %cxx %include -fno-pie -no-pie %s %link -o %t.fixed
// RUN: %unwound %t.fixed | FileCheck %s --check-prefix=YES
// RUN: env LD_PRELOAD=%system_libgcc %t.fixed | FileCheck %s --check-prefix=NO

#include <stdio.h>
#include <uncoil.h>
#include <unwind.h>

static decltype(&_Unwind_RaiseException) volatile address_taken;

int main() {
  address_taken = _Unwind_RaiseException;
  try {
    throw 1;
  } catch (int) {
    printf("active %d, throws %d\n", uncoil_is_active(),
           static_cast<int>(uncoil_count(UNCOIL_COUNT_THROWS)));
  }
}
