// _Unwind_SetGR changes a caller's register where it was saved, as a moving collector needs: from a
// trace function, across a signal frame, from a stop function before a cleanup, and from the
// personality of a frame that a throw only passes, in either phase.
//
// RUN: %cc -O1 -fexceptions -shared-libgcc %s -o %t && %on_both %t | FileCheck %s
// CHECK-COUNT-3: backtrace 222, untouched 222, signal 222, stop 222, search 222, cleanup 222

#include <signal.h>
#include <stdio.h>
#include <unwind.h>

enum { RBX = 3, OLD = 111, NEW = 222 };

/* Calls the function with OLD in %rbx, and returns what is there afterwards. */
long holder(void (*function)(void));
void holder_pad(void), passer(void);
__asm__(".pushsection .text\n"
        "holder: .cfi_startproc\n"
        "  .cfi_personality 0x1b, enter_pad\n"
        "  push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16\n"
        "  mov $111, %ebx\n"
        "  call *%rdi\n"
        "holder_pad: mov %rbx, %rax\n"
        "  pop %rbx; .cfi_def_cfa_offset 8\n"
        "  ret\n"
        "  .cfi_endproc\n"
        "passer: .cfi_startproc\n"
        "  .cfi_personality 0x1b, move_in_passing\n"
        "  push %rax; .cfi_def_cfa_offset 16\n"
        "  call raise_exception\n"
        "  ud2\n"
        "  .cfi_endproc\n"
        ".popsection");

_Unwind_Reason_Code enter_pad(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                              struct _Unwind_Exception *exception,
                              struct _Unwind_Context *context) {
  (void)version, (void)class, (void)exception;
  if (actions == _UA_SEARCH_PHASE)
    return _URC_HANDLER_FOUND;
  _Unwind_SetIP(context, (_Unwind_Ptr)holder_pad);
  return _URC_INSTALL_CONTEXT;
}

static _Unwind_Reason_Code move(struct _Unwind_Context *context, void *data) {
  (void)data;
  if (_Unwind_GetRegionStart(context) == (_Unwind_Ptr)holder && _Unwind_GetGR(context, RBX) == OLD)
    _Unwind_SetGR(context, RBX, NEW);
  return _URC_NO_REASON;
}

static void collect(void) {
  __builtin_unwind_init();
  _Unwind_Backtrace(move, NULL);
  __asm__ volatile("");
}

/* No frame between here and the unwinder saves %rbx. */
static void collect_without_saving(void) {
  _Unwind_Backtrace(move, NULL);
  __asm__ volatile("");
}

static void on_trap(int number) {
  (void)number;
  collect_without_saving();
}

static void trap(void) {
  __asm__ volatile("int3");
}

static _Unwind_Reason_Code stop(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                struct _Unwind_Exception *exception,
                                struct _Unwind_Context *context, void *data) {
  (void)version, (void)actions, (void)class, (void)exception;
  return move(context, data);
}

static void force(void) {
  static struct _Unwind_Exception exception;
  __builtin_unwind_init();
  _Unwind_ForcedUnwind(&exception, stop, NULL);
  __builtin_trap();
}

static _Unwind_Action moving_phase;

_Unwind_Reason_Code move_in_passing(int version, _Unwind_Action actions,
                                    _Unwind_Exception_Class class,
                                    struct _Unwind_Exception *exception,
                                    struct _Unwind_Context *context) {
  (void)version, (void)class, (void)exception;
  if (actions == moving_phase)
    _Unwind_SetGR(context, RBX, NEW);
  return _URC_CONTINUE_UNWIND;
}

void raise_exception(void) {
  static struct _Unwind_Exception exception;
  _Unwind_RaiseException(&exception);
  __builtin_trap();
}

static long pass_moving_in(_Unwind_Action phase) {
  moving_phase = phase;
  return holder(passer);
}

int main(void) {
  signal(SIGTRAP, on_trap);
  for (int round = 0; round < 3; round++)
    printf("backtrace %ld, untouched %ld, signal %ld, stop %ld, search %ld, cleanup %ld\n",
           holder(collect), holder(collect_without_saving), holder(trap), holder(force),
           pass_moving_in(_UA_SEARCH_PHASE), pass_moving_in(_UA_CLEANUP_PHASE));
}
