// What every workload uses: a name, a clock and a check of its own result, so that a wrong
// unwinder fails instead of winning.
#pragma once

#include <ctime>

#ifdef __clang__
#define NOINLINE __attribute__((noinline))
#else
#define NOINLINE __attribute__((noinline, noipa))
#endif
#define KEEP_FRAME() asm volatile("" ::: "memory")

// Defining one adds it to the program. `measure` returns the figure to print.
struct Workload {
  Workload(const char *name, double (*measure)());
  const char *name;
  double (*measure)();
  const Workload *next;
};

struct Options {
  long size;       // --size: a depth or a number of threads, for the workloads that take one.
  long operations; // --operations: run this many and stop, instead of running for a time.
  bool on_fibers;  // --fibers: every thread works on a makecontext stack.
};
extern Options options;

constexpr double kRunTimeNs = 6e7;

[[noreturn]] void fail(const char *what);

inline void require(bool holds, const char *what) {
  if (!holds)
    fail(what);
}

inline double now_ns(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time;
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
}

// Calls `measure` on this thread's own stack or, with --fibers, on a fiber.
double on_chosen_stack(double (*measure)());

inline bool wants_more(long operations_done, double end_ns) {
  return options.operations ? operations_done < options.operations : now_ns() < end_ns;
}

// Nanoseconds per operation in the fastest batch: on a shared machine, noise only ever adds time.
template <class Op> double time_op(Op op, long batch = 200) {
  if (options.operations)
    batch = options.operations;
  const double end = now_ns() + kRunTimeNs;
  double best = 1e18;
  long done = 0;
  do {
    const double start = now_ns();
    for (long i = 0; i < batch; i++)
      op();
    const double each = (now_ns() - start) / static_cast<double>(batch);
    best = each < best ? each : best;
    done += batch;
  } while (wants_more(done, end));
  return best;
}
