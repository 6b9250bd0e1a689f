// An application: 2,048 functions, a different path through them every time.
#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

#include "chain.h"
#include "traces.h"

#ifndef APP_FUNCTIONS
#define APP_FUNCTIONS 32 // programs.mk sets the size that is timed.
#endif

constexpr size_t kFunctions = APP_FUNCTIONS, kPathLength = 12;
struct ParseError : std::runtime_error {
  using runtime_error::runtime_error;
};
struct Walk {
  const uint16_t *path;
  Leaf leaf;
};
using Step = void (*)(const Walk &, int);
static std::array<Step, kFunctions> steps;

template <int N> NOINLINE void step(const Walk &walk, int depth) {
  [[maybe_unused]] std::conditional_t<N % 2 != 0, Guard, Bare> local;
  volatile char frame[8 + N % 23 * 8];
  frame[0] = 0;
  if (depth == kPathLength)
    walk.leaf();
  else
    steps[walk.path[depth]](walk, depth + 1);
  frame[0] = static_cast<char>(frame[0] + 1);
}

template <size_t... N> static void fill_steps(std::index_sequence<N...>) {
  steps = {step<N>...};
}

NOINLINE static void throw_parse_error() {
  throw ParseError("unexpected token");
}

static void throw_along(const uint16_t *path) {
  long expected = destroyed;
  for (size_t i = 0; i < kPathLength; i++)
    expected += path[i] % 2;
  bool caught = false;
  try {
    steps[path[0]]({path, throw_parse_error}, 1);
  } catch (const std::bad_alloc &) {
  } catch (const std::logic_error &) {
  } catch (const std::exception &) {
    caught = true;
  }
  require(caught && destroyed == expected, "application path");
}

static void trace_along(const uint16_t *path) {
  steps[path[0]]({path, take_trace}, 1);
  require(frames_seen > int{kPathLength} + 2, "frame count");
}

// `laps` shuffles of all the functions, end to end.
static std::vector<uint16_t> shuffled_functions(size_t laps) {
  fill_steps(std::make_index_sequence<kFunctions>());
  std::vector<uint16_t> order(laps * kFunctions);
  std::mt19937 random(1);
  for (size_t i = 0; i < order.size(); i++)
    order[i] = i % kFunctions;
  for (auto lap = order.begin(); lap != order.end(); lap += kFunctions)
    std::shuffle(lap, lap + kFunctions, random);
  return order;
}

template <class Op> static double time_over_paths(Op op) {
  const auto order = shuffled_functions(2 * kPathLength);
  size_t at = 0;
  const auto take_next_path = [&] {
    op(&order[at]);
    at = (at + kPathLength) % order.size();
  };
  return time_after(order.size() / kPathLength, take_next_path);
}

// Each function is unwound for the first time: no cache can help.
template <class Op> static double time_cold(Op op) {
  const auto order = shuffled_functions(1);
  constexpr size_t kPaths = kFunctions / kPathLength;
  const double start = now_ns();
  for (size_t i = 0; i < kPaths; i++)
    op(&order[i * kPathLength]);
  return (now_ns() - start) / kPaths;
}

static const Workload workloads[] = {
    {"throw-app", [] { return time_over_paths(throw_along); }},
    {"throw-cold", [] { return time_cold(throw_along); }},
    {"trace-cold", [] { return by_first_way([] { return time_cold(trace_along); }); }},
    {"trace-app", [] { return by_fastest_way([] { return time_over_paths(trace_along); }); }},
};
