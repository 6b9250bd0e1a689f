// What the psABI requires and libgcc gets wrong. The conformance suite goes clause by clause.
//
// RUN: %cc -O2 %include %s %link -o %t && %unwound %t | FileCheck %s
// RUN: %unwound UNCOIL_CACHE=off %t | FileCheck %s

#include <setjmp.h>
#include <stdio.h>

#include "recorded-frame.h"

enum { RBX = 3, RSP = 7, RETURN_ADDRESS = 16 };

// The header's first byte is at 8 modulo 16.
static _Alignas(16) uint64_t storage[5];
static struct _Unwind_Exception *volatile misaligned = (struct _Unwind_Exception *)&storage[1];
static bool handler_declines;
static jmp_buf stopped;

_Unwind_Reason_Code frame_personality(int version, _Unwind_Action actions, uint64_t exception_class,
                                      struct _Unwind_Exception *exception,
                                      struct _Unwind_Context *context) {
  (void)version, (void)exception_class, (void)exception;
  if (actions & _UA_SEARCH_PHASE)
    return _URC_HANDLER_FOUND;
  if (handler_declines)
    return _URC_CONTINUE_UNWIND;

  uintptr_t value[RETURN_ADDRESS + 1];
  for (int number = 0; number <= RETURN_ADDRESS; number++)
    value[number] = _Unwind_GetGR(context, number);
  printf("read every register: rbx %#lx, rsp %s\n", value[RBX], meaning_of(value[RSP]));

  for (int number = 0; number < 6; number++) {
    if (number != RBX)
      _Unwind_SetGR(context, number, 100 + (uintptr_t)number);
  }
  _Unwind_SetIP(context, (uintptr_t)recorded_frame_pad);
  return _URC_INSTALL_CONTEXT;
}

static void raise_exception(void) {
  printf("raise returned %d\n", _Unwind_RaiseException(misaligned));
}

static _Unwind_Reason_Code stop(int version, _Unwind_Action actions, uint64_t exception_class,
                                struct _Unwind_Exception *exception,
                                struct _Unwind_Context *context, void *argument) {
  (void)version, (void)exception_class, (void)exception, (void)argument;
  if (!(actions & _UA_END_OF_STACK) && _Unwind_GetGR(context, RSP) != 0)
    return _URC_NO_REASON;
  printf("the end: actions %d, rsp %lu, CFA %lu\n", actions, _Unwind_GetGR(context, RSP),
         _Unwind_GetCFA(context));
  longjmp(stopped, 1);
}

int main(void) {
  // CHECK:      read every register: rbx 0x3333, rsp gcc
  // CHECK-NEXT: rax 100 rdx 101 rcx 102 rbx 0x3333 rsi 104 rdi 105
  recorded_frame(raise_exception);
  const uintptr_t *at = recorded.at_pad;
  printf("rax %lu rdx %lu rcx %lu rbx %#lx rsi %lu rdi %lu\n", at[0], at[1], at[2], at[3], at[4],
         at[5]);

  // _URC_FATAL_PHASE2_ERROR, and no abort.
  // CHECK-NEXT: raise returned 2
  handler_declines = true;
  recorded_frame(raise_exception);

  // CHECK-NEXT: the end: actions 26, rsp 0, CFA 0
  if (setjmp(stopped) == 0)
    _Unwind_ForcedUnwind(misaligned, stop, NULL);
}
