// How much memory the process holds.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "harness.h"

// Resident memory that is not backed by a file. smaps counts pages; statm is only an estimate.
inline double anonymous_kib() {
  FILE *file = std::fopen("/proc/self/smaps_rollup", "r");
  require(file != nullptr, "/proc/self/smaps_rollup");
  char line[256];
  double kib = -1;
  while (std::fgets(line, sizeof line, file))
    if (std::strncmp(line, "Anonymous:", 10) == 0)
      kib = std::strtod(line + 10, nullptr);
  std::fclose(file);
  require(kib >= 0, "the line on anonymous memory");
  return kib;
}
