// Linked with nongnu's library, this imports backtrace and _Unwind_* from it, with no versions.
#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>
#include <unwind.h>

#include "unw.h"

struct noisy {
  ~noisy() {
    puts("cleanup");
  }
};

static NOINLINE void thrower() {
  noisy local;
  void *addresses[32];
  int frames = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context *context, void *count) {
        *(int *)count += _Unwind_GetIP(context) != 0 && _Unwind_GetCFA(context) != 0;
        return _URC_NO_REASON;
      },
      &frames);
  REQUIRE(frames > 3 && backtrace(addresses, 32) == frames &&
          unw_backtrace(addresses, 32) == frames);
  throw 1;
}

extern "C" int run() {
  try {
    thrower();
  } catch (int) {
    puts("caught");
  }
  pthread_t thread;
  pthread_create(
      &thread, nullptr,
      [](void *) -> void * {
        noisy local;
        pthread_exit(nullptr);
      },
      nullptr);
  return pthread_join(thread, nullptr);
}
