// The rules between languages are duties of a runtime. The unwinder must let C++ fulfil them.
#include "../harness/harness.h"

#include <cstring>

namespace {
struct Guard {
  ~Guard() {
    say("destructor");
  }
};
} // namespace

static void pass_through_cxx() {
  try {
    const Guard guard;
    raise_exception();
  } catch (int) {
    say("caught as an int");
  }
}

// psABI 6.2.6: An exception of unknown class passes through C++ frames unaltered.
TEST(foreign_passes_unaltered) {
  const _Unwind_Exception before = *thrown;
  run(pass_through_cxx);
  say_landing(&outer);
  say("%s", std::memcmp(&before, thrown, 16) == 0 ? "unaltered" : "altered");
  // CHECK: destructor
  // CHECK: outer landed intact
  // CHECK: unaltered
}

// psABI 6.2.6: catch (...) takes a foreign exception, and deletes it on carrying on.
TEST(foreign_is_caught_and_deleted) {
  try {
    outer.role = PASSES;
    run(raise_exception);
  } catch (...) {
    say("caught");
  }
  // CHECK: caught
  // CHECK: cleanup: {{.*}}
}

static void catch_all_and_rethrow() {
  try {
    raise_exception();
  } catch (...) {
    say("caught");
    throw;
  }
}

// psABI 6.2.2, 6.2.6: Can catch (...) rethrow a foreign exception?
// One section calls that undefined, and the other allows it.
READING(foreign_is_rethrown) {
  run(catch_all_and_rethrow);
  say_landing(&outer);
}

static void catch_all_in_forced_unwind() {
  try {
    force_unwind();
  } catch (...) {
  }
  say("no, the catch ends it");
  leave();
}

// psABI 6.2.6: Does a forced unwind go on after a catch (...) that does not rethrow?
// The text says so, but the duty is the C++ runtime's and the unwinder is not called.
READING(catch_all_resumes) {
  thrown->exception_cleanup = [](_Unwind_Reason_Code, _Unwind_Exception *) {};
  inner.role = CLEANS_UP;
  run(catch_all_in_forced_unwind);
  if (inner.has_landed)
    say("yes");
}
