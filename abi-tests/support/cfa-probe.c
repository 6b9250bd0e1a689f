#include "cfa-probe.h"

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

#include "recorded-frame.h"

static const char *in_search, *in_cleanup, *in_stop, *in_trace;
static sigjmp_buf finished;

_Unwind_Reason_Code frame_personality(int version, _Unwind_Action actions, uint64_t exception_class,
                                      struct _Unwind_Exception *exception,
                                      struct _Unwind_Context *context) {
  (void)version, (void)exception_class, (void)exception;
  *(actions & _UA_SEARCH_PHASE ? &in_search : &in_cleanup) = meaning_of(_Unwind_GetCFA(context));
  return _URC_CONTINUE_UNWIND;
}

static _Unwind_Reason_Code stop(int version, _Unwind_Action actions,
                                _Unwind_Exception_Class exception_class,
                                struct _Unwind_Exception *exception,
                                struct _Unwind_Context *context, void *argument) {
  (void)version, (void)exception_class, (void)exception, (void)argument;
  if (in_stop || (actions & _UA_END_OF_STACK))
    siglongjmp(finished, 1);
  if (is_recorded_frame(context))
    in_stop = meaning_of(_Unwind_GetCFA(context));
  return _URC_NO_REASON;
}

static _Unwind_Reason_Code trace(struct _Unwind_Context *context, void *argument) {
  (void)argument;
  if (is_recorded_frame(context))
    in_trace = meaning_of(_Unwind_GetCFA(context));
  return _URC_NO_REASON;
}

void (*const probe_callbacks[3])(void) = {(void (*)(void))frame_personality, (void (*)(void))stop,
                                          (void (*)(void))trace};

static void walk_three_ways(void) {
  static struct _Unwind_Exception exception;
  _Unwind_Backtrace(trace, NULL);
  _Unwind_RaiseException(&exception); // Nothing catches it, so it returns.
  _Unwind_ForcedUnwind(&exception, stop, NULL);
}

static void on_signal(int number) {
  (void)number;
  walk_three_ways();
}

static void walk_and_print(const char *label, void (*callee)(void)) {
  in_search = in_cleanup = in_stop = in_trace = NULL;
  if (sigsetjmp(finished, 1) == 0)
    recorded_frame(callee);
  printf("%s: personality %s %s, stop %s, trace %s\n", label, in_search, in_cleanup, in_stop,
         in_trace);
}

void probe(const char *label) {
  walk_and_print(label, walk_three_ways);
}

void probe_interrupted(const char *label) {
  signal(SIGILL, on_signal);
  walk_and_print(label, NULL);
}

void probe_call(void (*callee)(void)) {
  in_search = in_cleanup = NULL;
  recorded_frame(callee);
}

void probe_report(const char *label) {
  printf("%s: personality %s %s\n", label, in_search, in_cleanup);
}
