// std::stoi on a field that is not a number.
#include <stdexcept>
#include <string>

#include "../workloads/harness.h"

NOINLINE static int number_or(const std::string &field, int fallback) {
  try {
    return std::stoi(field);
  } catch (const std::out_of_range &) {
    fail("caught as out_of_range");
  } catch (const std::invalid_argument &) {
    return fallback;
  }
}

static const Workload workload("stoi", [] {
  const std::string field = "n/a";
  require(number_or("17", -1) == 17, "a number");
  return time_op([&] { require(number_or(field, -1) == -1, "the fallback"); });
});
