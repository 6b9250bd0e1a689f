// The request of request.h: with other errors, behind layers that throw again, and when cold.
#include <exception>
#include <thread>

#include "request.h"

// As the first base, it makes the handler's pointer differ from the object's.
struct Traceable {
  virtual ~Traceable() = default;
  long trace_id = 1;
};
struct TracedRowLocked : Traceable, RowLocked {};

struct Fault : virtual std::runtime_error, virtual Traceable {
  Fault() : runtime_error(kComplaint) {}
};
struct StorageFault : virtual Fault {
  StorageFault() : runtime_error(kComplaint) {}
};
struct Retryable : virtual Fault {
  Retryable() : runtime_error(kComplaint) {}
};
struct Deadlock : StorageFault, Retryable {
  Deadlock() : runtime_error(kComplaint) {}
};

constexpr Leaf kHandle = Request<RowLocked>::handle;

template <Leaf Inner> NOINLINE static void roll_back() {
  try {
    Inner();
  } catch (...) {
    destroyed++;
    throw;
  }
}

NOINLINE static void await_result() {
  std::exception_ptr stored;
  try {
    kHandle();
  } catch (...) {
    destroyed++;
    stored = std::current_exception();
  }
  std::rethrow_exception(stored);
}

static double serve_after_other_work() {
  std::vector<unsigned char> other_data(10 << 20);
  return median_of(15, [&] {
    for (size_t line = 0; line < other_data.size(); line += 64)
      other_data[line]++;
    return time_once(serve<>);
  });
}

constexpr int kMoreFrames = 72;

NOINLINE static void handle_deep_down() {
  chain<kMoreFrames, Guard>(kHandle);
}

// The buffers are never filled, so most of their pages are never touched.
template <int Frames, size_t Kib> NOINLINE static void handle_below_buffers() {
  char buffer[Kib << 10];
  asm volatile("" : : "r"(buffer) : "memory");
  if constexpr (Frames == 1)
    kHandle();
  else
    handle_below_buffers<Frames - 1, Kib>();
  KEEP_FRAME();
}

template <Leaf Handle> static double serve_on_new_threads() {
  return median_of(51, [] {
    double time = 0;
    std::thread([&] { time = time_once(serve<Handle>); }).join();
    return time;
  });
}

static const Workload workloads[] = {
    {"request", [] { return time_op(serve<>); }},
    {"request-multiple", [] { return time_op(serve<Request<TracedRowLocked>::handle>); }},
    {"request-virtual", [] { return time_op(serve<Request<Deadlock>::handle>); }},
    {"request-rethrow", [] { return time_op(serve<roll_back<roll_back<kHandle>>, 2>); }},
    {"request-future", [] { return time_op(serve<await_result, 1>); }},
    {"request-evicted", serve_after_other_work},
    {"first-throw/8", [] { return time_once(serve<>); }},
    {"first-throw/80", [] { return time_once(serve<handle_deep_down, kMoreFrames>); }},
    {"new-thread/32", serve_on_new_threads<handle_below_buffers<5, 32>>},
    {"new-thread/320", serve_on_new_threads<handle_below_buffers<5, 320>>},
};
