// A stack that goes bad after phase 1 has passed it. A raise can still return the error; after a
// cleanup there is nobody to return to, so uncoil aborts, and says why even without UNCOIL_LOG.
// RUN: %cc -fexceptions %include %s %link -o %t
// RUN: env UNCOIL_LOG=1 %t personality 2>&1 | FileCheck %s --check-prefix=RAISE
// RUN: %t cleanup 2>&1 | FileCheck %s --check-prefixes=CLEANUP,ABORTS
// RUN: %t forced 2>&1 | FileCheck %s --check-prefixes=FORCED,ABORTS
// RUN: %t table 2>&1 | FileCheck %s --check-prefixes=TABLE,ABORTS
// RAISE:      uncoil: phase 2 failed at frame 2, 0x4141414141414141 (no module): the return address points at nothing
// RAISE-NEXT: returned 2
// CLEANUP: uncoil: cannot resume unwinding at frame 1, 0x4141414141414141 (no module): the return address points at nothing
// FORCED:  uncoil: cannot resume unwinding at the end of the stack, after {{[0-9]+}} frames: the stop function did not leave
// TABLE:   uncoil: cannot resume unwinding at frame 0, {{.*}}: no unwind table covers the address
// ABORTS-NEXT: aborted
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "recorded-frame.h"

static struct _Unwind_Exception exception;
static const char *culprit;

static void smash(uintptr_t cfa) {
  ((uintptr_t *)cfa)[-1] = UINT64_C(0x4141414141414141);
}

static bool culprit_is(const char *name) {
  return strcmp(culprit, name) == 0;
}

// Two recorded frames are on the stack, and the outer is the handler's.
_Unwind_Reason_Code frame_personality(int version, _Unwind_Action actions, uint64_t exception_class,
                                      struct _Unwind_Exception *thrown,
                                      struct _Unwind_Context *context) {
  (void)version, (void)exception_class, (void)thrown;
  const bool is_inner = _Unwind_GetCFA(context) == recorded.callers_sp;
  if (actions == _UA_CLEANUP_PHASE && culprit_is("personality"))
    smash(recorded.callers_sp);
  return actions == _UA_SEARCH_PHASE && !is_inner ? _URC_HANDLER_FOUND : _URC_CONTINUE_UNWIND;
}

static _Unwind_Reason_Code never_stop(int version, _Unwind_Action actions, uint64_t exception_class,
                                      struct _Unwind_Exception *thrown,
                                      struct _Unwind_Context *context, void *argument) {
  (void)version, (void)actions, (void)exception_class, (void)thrown, (void)context, (void)argument;
  return _URC_NO_REASON;
}

static void start_unwinding(void) {
  const _Unwind_Reason_Code code = culprit_is("forced")
                                       ? _Unwind_ForcedUnwind(&exception, never_stop, NULL)
                                       : _Unwind_RaiseException(&exception);
  fprintf(stderr, "returned %d\n", code);
  exit(0);
}

void resume_without_table(struct _Unwind_Exception *thrown);
__asm__(".text; resume_without_table: push %rax; call _Unwind_Resume@PLT; ud2");

static void clean_up(const uintptr_t *cfa) {
  if (culprit_is("cleanup"))
    smash(*cfa);
  if (culprit_is("table"))
    resume_without_table(&exception);
}

static void with_cleanup(void) {
  __attribute__((cleanup(clean_up), unused)) const uintptr_t cfa = (uintptr_t)__builtin_dwarf_cfa();
  start_unwinding();
}

static void between_recorded_frames(void) {
  recorded_frame(culprit_is("personality") ? start_unwinding : with_cleanup);
}

static void on_abort(int number) {
  (void)number;
  fputs("aborted\n", stderr);
  exit(0);
}

int main(int argc, char **argv) {
  culprit = argv[argc - 1];
  signal(SIGABRT, on_abort);
  recorded_frame(between_recorded_frames);
  return 1;
}
