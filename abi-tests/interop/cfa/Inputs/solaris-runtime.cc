// A forced unwind that looks at a frame, runs its destructor, resumes and deletes its exception.
#include <stdint.h>
#include <stdlib.h>
#include <unwind.h>

#include "noisy.h"

static void with_cleanup();
static uintptr_t return_address;

static _Unwind_Reason_Code stop(int, _Unwind_Action actions, uint64_t, _Unwind_Exception *exception,
                                _Unwind_Context *context, void *) {
  if (actions & _UA_END_OF_STACK) {
    _Unwind_DeleteException(exception);
    exit(0);
  }
  if (_Unwind_GetIP(context) == return_address) {
    printf("address 1, function %d, LSDA %d\n",
           _Unwind_GetRegionStart(context) == reinterpret_cast<uintptr_t>(with_cleanup),
           _Unwind_GetLanguageSpecificData(context) != nullptr);
  }
  return _URC_NO_REASON;
}

__attribute__((noinline)) static void unwind() {
  static _Unwind_Exception exception;
  exception.exception_cleanup = [](_Unwind_Reason_Code reason, _Unwind_Exception *) {
    printf("deleted with reason %d\n", reason);
  };
  return_address = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  _Unwind_ForcedUnwind(&exception, stop, nullptr);
  puts("returned");
}

__attribute__((noinline)) static void with_cleanup() {
  Noisy local{"resumed"};
  unwind();
}

int main() {
  with_cleanup();
  return 1;
}
