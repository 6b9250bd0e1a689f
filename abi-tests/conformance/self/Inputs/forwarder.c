// Looks like an unwinder, and hands the work to libgcc_s.
#include <dlfcn.h>

int _Unwind_RaiseException(void *exception) {
  void *real = dlsym(dlopen("libgcc_s.so.1", RTLD_NOW), "_Unwind_RaiseException");
  return ((int (*)(void *))real)(exception);
}
