// Throws through the many small functions of sites.S.
#pragma once

#include "chain.h"

extern "C" {
extern char first_step[];
extern const size_t step_count, step_stride;

// What the landing pads of sites.S call.
__attribute__((used)) inline void count_cleanup() {
  destroyed++;
}
}

constexpr size_t kStepsInPath = 12;

// `next_number` chooses each function of the path.
template <class Chooser> void throw_along_steps(Chooser next_number) {
  void *path[kStepsInPath + 1];
  long cleanups = 0;
  for (size_t i = 0; i < kStepsInPath; i++) {
    const size_t number = next_number();
    path[i] = first_step + number * step_stride;
    cleanups += number % 2 != 0;
  }
  path[kStepsInPath] = reinterpret_cast<void *>(throw_int);
  expect_throw(cleanups, [&] { reinterpret_cast<void (*)(void **)>(path[0])(path + 1); });
}
