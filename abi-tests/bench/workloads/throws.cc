// Throws along one path, again and again.
#include <unwind.h>

#include <csetjmp>
#include <exception>

#include "chain.h"
#include "fiber.h"

template <class Local> NOINLINE static void recurse(long depth) {
  [[maybe_unused]] Local local;
  if (depth == 1)
    throw_int();
  else if (depth > 1)
    recurse<Local>(depth - 1);
  KEEP_FRAME();
}

// Nanoseconds per frame, which stay the same at any --size if time is linear in depth.
template <class Local> static double throw_from_depth() {
  const long depth = given_size();
  const long destructors = std::is_same_v<Local, Guard> ? depth : 0;
  const auto op = [=] { expect_throw(destructors, [=] { recurse<Local>(depth); }); };
  return time_op(op) / static_cast<double>(depth);
}

static double rethrow_saved_exception() {
  static const std::exception_ptr saved = std::make_exception_ptr(42);
  return time_op(
      [] { expect_throw(10, [] { chain<10, Guard>([] { std::rethrow_exception(saved); }); }); });
}

// Every throw is on another stack than the last. The switch between them is not timed.
static double throw_on_fibers_in_turn() {
  static Fiber fibers[64];
  size_t turn = 0;
  return time_batches([&](long count) {
    double total = 0;
    for (long i = 0; i < count; i++)
      total += fibers[turn++ % std::size(fibers)].call(
          [] { return time_once(throw_through_chain<10, Guard>); });
    return total;
  });
}

static jmp_buf after_cleanups;

static _Unwind_Reason_Code stop_after_ten(int, _Unwind_Action actions, _Unwind_Exception_Class,
                                          _Unwind_Exception *, _Unwind_Context *, void *) {
  require((actions & _UA_END_OF_STACK) == 0, "destructor count");
  if (destroyed == 10)
    _longjmp(after_cleanups, 1);
  return _URC_NO_REASON;
}

// What pthread_exit does, without the cost of a thread.
NOINLINE static void force_unwind() {
  destroyed = 0;
  if (_setjmp(after_cleanups) != 0)
    return;
  chain<10, Guard>([] {
    static _Unwind_Exception exception;
    _Unwind_ForcedUnwind(&exception, stop_after_ten, nullptr);
  });
  fail("a forced unwind returned");
}

static const Workload workloads[] = {
    {"nothing", [] { return 0.0; }},
    {"throw-1", [] { return time_op(throw_through_chain<1, Bare>); }},
    {"throw-10", [] { return time_op(throw_through_chain<10, Bare>); }},
    {"throw-10-dtors", [] { return time_op(throw_through_chain<10, Guard>); }},
    {"throw-100-dtors", [] { return time_op(throw_through_chain<100, Guard>); }},
    {"depth", throw_from_depth<Bare>},
    {"depth-dtors", throw_from_depth<Guard>},
    {"rethrow", rethrow_saved_exception},
    {"forced", [] { return time_op(force_unwind); }},
    {"fibers-in-turn", throw_on_fibers_in_turn},
};
