// A library that hooks by relocation may redirect the writable word that leads to the personality. The
// hook is called from the next throw on, as often as under libgcc_s.
// RUN: %cxx -O1 -fPIC -pie %s -o %t && %t > %t.expected && %preloaded %t | diff %t.expected -
// RUN: FileCheck %s < %t.expected
// CHECK: 0 0 0 0 5 5 5 5 0 0 0 0
#include <stdio.h>
#include <unwind.h>

extern _Unwind_Personality_Fn pointer asm("DW.ref.__gxx_personality_v0");
static _Unwind_Personality_Fn stock;
static int calls;

static _Unwind_Reason_Code hook(int version, _Unwind_Action actions, _Unwind_Exception_Class kind,
                                _Unwind_Exception *exception, _Unwind_Context *context) {
  calls++;
  return stock(version, actions, kind, exception, context);
}

[[gnu::noinline]] static void fail() {
  struct Cleanup {
    ~Cleanup() {
      asm volatile("");
    }
  } cleanup;
  throw 1;
}

int main() {
  stock = pointer;
  for (volatile int round = 0; round < 12; round = round + 1) {
    pointer = round / 4 == 1 ? hook : stock;
    calls = 0;
    try {
      fail();
    } catch (int) {
      printf("%d ", calls);
    }
  }
}
