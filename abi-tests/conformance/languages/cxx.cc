// C++ and C, with their stock personalities.
// WITH: Inputs/frame.c
#include "Inputs/frames.h"

#include <exception>
#include <pthread.h>

// psABI 6.2.6: A C++ exception runs C++ destructors and C cleanups, in order.
TEST(cxx_through_c) {
  cxx_catch([] { cxx_frame([] { c_frame(cxx_throw); }); });
  // CHECK: C cleanup
  // CHECK: C++ destructor
  // CHECK: C++ caught 42
}

// psABI 6.2.6: A C++ exception runs the cleanups of a language that C++ does not know.
TEST(cxx_through_unknown_language) {
  outer.role = PASSES;
  middle.role = CLEANS_UP;
  script.before_install = [](const visit *call) { thrown = call->object; };
  cxx_catch([] { run(cxx_throw); });
  say_landing(&middle);
  // CHECK: C++ caught 42
  // CHECK: middle landed intact
}

static std::exception_ptr kept;

static void keep_and_rethrow() {
  try {
    cxx_throw();
  } catch (...) {
    kept = std::current_exception();
    throw;
  }
}

// psABI 6.2.3: C++ rethrows, both with `throw;` and from an exception_ptr.
TEST(cxx_rethrows) {
  cxx_catch([] { cxx_frame(keep_and_rethrow); });
  // CHECK: C++ destructor
  // CHECK: C++ caught 42
  cxx_catch([] { std::rethrow_exception(kept); });
  // CHECK: C++ caught 42
}

// psABI 6.2.3: A forced unwind runs C++ destructors and C cleanups.
TEST(forced_through_cxx_and_c) {
  run([] { cxx_frame([] { c_frame(force_unwind); }); });
  // CHECK: C cleanup
  // CHECK: C++ destructor
}

__attribute__((noinline)) static void throw_past_counter(int *count) {
  struct Counter {
    int *count;
    ~Counter() {
      ++*count;
    }
  } counter{count};
  throw *count;
}

static void *throw_many(void *total) {
  int *count = static_cast<int *>(total);
  for (int i = 0; i < 200; i++) {
    try {
      throw_past_counter(count);
    } catch (int number) {
      *count += number == 2 * i;
    }
  }
  return nullptr;
}

// psABI 6.2.2: Several threads throw at once, each with its own exception.
TEST(cxx_threads) {
  // CPU-SECONDS: 3
  pthread_t threads[4];
  int counts[4] = {};
  for (int i = 0; i < 4; i++)
    need(pthread_create(&threads[i], nullptr, throw_many, &counts[i]) == 0, "a thread");
  for (const pthread_t thread : threads)
    pthread_join(thread, nullptr);
  say("%d destructors and catches", counts[0] + counts[1] + counts[2] + counts[3]);
  // CHECK: 1600 destructors and catches
}
