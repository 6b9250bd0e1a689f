/* A personality, named SPY, that prints each call and passes it on: to REAL if that is defined, and
   otherwise to the function STOCK in the library HOME. Frames are numbered as they first come. */
#include <dlfcn.h>
#include <stdio.h>
#include <unwind.h>

#ifndef SPY
#define SPY __gxx_personality_v0
#endif
#ifndef STOCK
#define STOCK "__gxx_personality_v0"
#define HOME "libstdc++.so.6"
#endif

typedef _Unwind_Reason_Code personality(int, _Unwind_Action, _Unwind_Exception_Class,
                                        struct _Unwind_Exception *, struct _Unwind_Context *);
personality SPY;

#ifdef REAL
personality REAL;
#else
#define REAL ((personality *)dlsym(dlopen(HOME, RTLD_NOW), STOCK))
#endif

static int frame_number(_Unwind_Ptr function) {
  static _Unwind_Ptr seen[64];
  int i = 0;
  while (seen[i] && seen[i] != function)
    i++;
  seen[i] = function;
  return i + 1;
}

_Unwind_Reason_Code SPY(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                        struct _Unwind_Exception *exception, struct _Unwind_Context *context) {
  const char *phase = actions & _UA_HANDLER_FRAME ? "handler" : "cleanup";
  printf("%s%d ", actions & _UA_SEARCH_PHASE ? "search" : phase,
         frame_number(_Unwind_GetRegionStart(context)));
  return REAL(version, actions, class, exception, context);
}
