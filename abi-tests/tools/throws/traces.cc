// An exception keeps the stack of its first throw for as long as it lives, and no longer.
//
// REQUIRES: clang, libcxx
// RUN: %cxx -O2 -pthread %include %s %link -o %t && %t && env LD_PRELOAD=%dropin %t
// RUN: %throws %t 2>&1 | grep '^Total: 400'
// RUN: clang++ -stdlib=libc++ -O1 -pthread %include %s %link -o %t && %t
// RUN: %cxx -O2 -pthread -DUNLINKED %include %s -o %t && env LD_PRELOAD=%dropin %t
#include <unistd.h>

#include <thread>
#include <vector>

#include <uncoil/throws.h>

#include "require.h"

#ifdef UNLINKED
#pragma weak uncoil_keep_throw_traces
#pragma weak uncoil_throw_trace_of
#endif

static int alive;
struct Error {
  Error() {
    alive++;
  }
  Error(const Error &) {
    alive++;
  }
  ~Error() {
    alive--;
  }
};

// Each thrower notes where it will return to, which must be the second address of the trace.
static void *callers[2];
static volatile bool is_armed = true;
template <int which> __attribute__((noinline)) void thrower() {
  callers[which] = __builtin_return_address(0);
  if (is_armed)
    throw Error();
}

static bool came_from(int which) {
  void *addresses[4];
  return uncoil_throw_trace(addresses, 2) == 2 && addresses[1] == callers[which];
}

template <class Body, class Handler> void on_catch(Body body, Handler handler) {
  try {
    body();
  } catch (...) {
    handler();
    return;
  }
  REQUIRE(false);
}

// GCC 12 terminates here with no current exception.
__attribute__((noinline)) void promised() noexcept {
  try {
    thrower<1>();
  } catch (int) {
  }
}

int main() {
  void *addresses[4];
  on_catch(thrower<0>, [&] { REQUIRE(uncoil_throw_trace(addresses, 4) == 0); });
  REQUIRE(uncoil_keep_throw_traces() && uncoil_keep_throw_traces());
  on_catch(thrower<0>, [] {
    on_catch(thrower<1>, [] { REQUIRE(came_from(1)); });
    REQUIRE(came_from(0));
    on_catch([] { throw; }, [] { REQUIRE(came_from(0)); });
  });
  REQUIRE(uncoil_throw_trace(addresses, 4) == 0);

  std::exception_ptr stored;
  std::thread([&] { on_catch(thrower<0>, [&] { stored = std::current_exception(); }); }).join();
  for (int i = 0; i < 40000; i++) // More than can be kept at once.
    on_catch(thrower<1>, [] { REQUIRE(came_from(1)); });
  on_catch([&] { std::rethrow_exception(stored); }, [] { REQUIRE(came_from(0)); });
  REQUIRE(uncoil_throw_trace(stored, addresses, 4) >= 2 && addresses[1] == callers[0]);
  stored = nullptr;
  REQUIRE(alive == 0);

#ifndef _LIBCPP_VERSION                      // Its make_exception_ptr throws.
  stored = std::make_exception_ptr(Error()); // At the address of the last.
  REQUIRE(uncoil_throw_trace(stored, addresses, 4) == 0);
#endif

  std::set_terminate([] { _exit(came_from(1) ? 0 : 1); });
  on_catch(promised, [] {});
  return 1;
}
