// Shows which file answers, before anything is graded. The driver reads the lines; it is no test.
#include "harness.h"

#include <dlfcn.h>

static void say_owner(const char *what, const void *address) {
  Dl_info info;
  say("%s\t%s", what, dladdr(address, &info) != 0 ? info.dli_fname : "no file");
}

// A library that only forwards to another unwinder has the symbols, but does not make this call.
static void say_caller(const struct visit *visit) {
  say_owner("the call to a personality", visit->caller);
  leave();
}

#define SAY_BINDING(function) say_owner(#function, reinterpret_cast<const void *>(function))

TEST(bindings) {
  SAY_BINDING(_Unwind_RaiseException);
  SAY_BINDING(_Unwind_ForcedUnwind);
  SAY_BINDING(_Unwind_Resume);
  SAY_BINDING(_Unwind_GetCFA);
  SAY_BINDING(_Unwind_GetIP);
  SAY_BINDING(_Unwind_SetIP);
}

TEST(direct_raise) {
  script.on_personality = say_caller;
  run(raise_exception);
}

TEST(cxx_throw) {
  script.on_personality = say_caller;
  run([] { throw 1; });
}
