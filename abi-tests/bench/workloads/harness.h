// What every workload uses: a name, a clock and a check of its own result, so that a wrong
// unwinder fails instead of winning.
#pragma once

#include <algorithm>
#include <cmath>
#include <ctime>
#include <vector>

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
  long size;       // --size: a depth or a count, for the workloads that take one.
  long operations; // --operations: run this many and stop, instead of running for a time.
  bool on_fibers;  // --fibers: every thread works on a makecontext stack.
  bool apart;      // --apart: what would be threads are processes, which share nothing.
};
extern Options options;

[[noreturn]] void fail(const char *what);

inline void require(bool holds, const char *what) {
  if (!holds)
    fail(what);
}

inline long given_size() {
  require(options.size > 0, "--size is missing");
  return options.size;
}

inline double now_ns(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time;
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
}

// Calls `measure` on this thread's own stack or, with --fibers, on a fiber.
double on_chosen_stack(double (*measure)());

inline double median(std::vector<double> figures) {
  std::sort(figures.begin(), figures.end());
  return figures[figures.size() / 2];
}

// Nanoseconds per operation in the median batch. `run(count)` returns the time of that many. Each
// batch is sized from the last to take a millisecond, so that noise meets every unwinder alike.
template <class Batch> double time_batches(Batch run) {
  constexpr double kBatchNs = 1e6, kWarmUpNs = 4e6, kTotalNs = 14e6, kMostGrowth = 4;
  if (options.operations)
    return run(options.operations) / static_cast<double>(options.operations);
  run(1); // It may take longer than all the rest.
  std::vector<double> figures;
  for (double count = 1, spent = 0; spent < kTotalNs || figures.size() < 3;) {
    const double time = run(static_cast<long>(count));
    if (spent >= kWarmUpNs)
      figures.push_back(time / count);
    spent += time;
    count = std::ceil(count * std::min(kMostGrowth, kBatchNs / time));
  }
  return median(figures);
}

template <class Op> double time_op(Op op, clockid_t clock = CLOCK_MONOTONIC) {
  return time_batches([&](long count) {
    const double start = now_ns(clock);
    for (long i = 0; i < count; i++)
      op();
    return now_ns(clock) - start;
  });
}

// For operations that differ, so that the figure is of neither page faults nor an empty cache. An
// unwinder that runs out of time here is too slow for either to matter.
template <class Op> double time_after(size_t untimed, Op op) {
  const double end = now_ns(CLOCK_THREAD_CPUTIME_ID) + 6e8;
  while (!options.operations && untimed-- && now_ns(CLOCK_THREAD_CPUTIME_ID) < end)
    op();
  return time_op(op);
}

// For an operation that is slow only once, or only after something else.
template <class Op> double time_once(Op op) {
  now_ns(); // The first reading binds the symbol and maps the clock's page.
  const double start = now_ns();
  op();
  return now_ns() - start;
}

// The median of that many results of `sample`.
template <class Sample> double median_of(long samples, Sample sample) {
  std::vector<double> figures(options.operations ? options.operations : samples);
  for (double &figure : figures)
    figure = sample();
  return median(figures);
}
