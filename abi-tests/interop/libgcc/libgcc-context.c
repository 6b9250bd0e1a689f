// uncoil's accessors work on a context that the system's libgcc_s made, and both meanings can be had
// from it. UNCOIL_CFA must not change what that library gets when it asks about its own contexts.
//
// RUN: %cc -O2 %include %s %link -o %t
// RUN: %t %system_libgcc | FileCheck %s
// RUN: env UNCOIL_CFA=psabi %t %system_libgcc | FileCheck %s
// CHECK: uncoil_cfa_psabi psabi, uncoil_cfa_gcc gcc, rbx 0x3333
// CHECK-NEXT: landed with 7

#include <dlfcn.h>
#include <stdio.h>
#include <uncoil.h>

#include "recorded-frame.h"

_Unwind_Reason_Code frame_personality(int version, _Unwind_Action actions, uint64_t exception_class,
                                      struct _Unwind_Exception *exception,
                                      struct _Unwind_Context *context) {
  (void)version, (void)exception_class, (void)exception;
  if (actions & _UA_SEARCH_PHASE)
    return _URC_HANDLER_FOUND;
  printf("uncoil_cfa_psabi %s, uncoil_cfa_gcc %s, rbx %#lx\n",
         meaning_of(uncoil_cfa_psabi(context)), meaning_of(uncoil_cfa_gcc(context)),
         _Unwind_GetGR(context, 3));
  _Unwind_SetGR(context, 0, 7);
  _Unwind_SetIP(context, (uintptr_t)recorded_frame_pad);
  return _URC_INSTALL_CONTEXT;
}

static void *libgcc;

static void raise_with_libgcc(void) {
  static struct _Unwind_Exception exception;
  void *raise = dlsym(libgcc, "_Unwind_RaiseException");
  if (raise != (void *)_Unwind_RaiseException)
    ((__typeof__(&_Unwind_RaiseException))raise)(&exception);
}

int main(int argc, char **argv) {
  libgcc = dlopen(argv[argc - 1], RTLD_NOW);
  recorded_frame(raise_with_libgcc);
  printf("landed with %lu\n", recorded.at_pad[0]);
}
