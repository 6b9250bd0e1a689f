// Work for an unmodified profiler to watch, below 30 frames.
#include <csignal>
#include <cstdlib>

#include "chain.h"

template <Leaf Op> static double time_below_chain() {
  static double figure;
  chain<30, Bare>([] { figure = time_op(Op); });
  return figure;
}

NOINLINE static void allocate() {
  void *volatile block = std::malloc(64);
  require(block != nullptr, "an allocation");
  std::free(block);
}

static void interrupt() {
  std::raise(SIGPROF);
}

// A timer's few hundred samples a second would be lost in the noise, so this sends its own.
static double take_samples() {
  struct sigaction profiler;
  sigaction(SIGPROF, nullptr, &profiler);
  if (profiler.sa_handler == SIG_DFL)
    std::signal(SIGPROF, [](int) {});
  return time_below_chain<interrupt>();
}

static const Workload workloads[] = {
    {"allocate", time_below_chain<allocate>},
    {"sample", take_samples},
};
