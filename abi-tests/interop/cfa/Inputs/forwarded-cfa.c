// Asks for the CFA on behalf of a probe that was compiled with -D_Unwind_GetCFA=forwarded_cfa.
// Compile it without optimisation: after a tail call, the probe would seem to be the one asking.
#include <dlfcn.h>
#include <unwind.h>

_Unwind_Word forwarded_cfa(struct _Unwind_Context *context) {
#ifdef BY_DLSYM
  void *library = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_NOLOAD);
  return ((__typeof__(&_Unwind_GetCFA))dlsym(library, "_Unwind_GetCFA"))(context);
#else
  return _Unwind_GetCFA(context);
#endif
}
