// A pybind11 module with a bound std::map, for key_error.py.
#include <pybind11/pybind11.h>
#include <pybind11/stl_bind.h>

#include <map>
#include <string>

#include "../workloads/harness.h"

Options options;

PYBIND11_MODULE(prices, module) {
  pybind11::bind_map<std::map<std::string, int>>(module, "Prices");

  // So that the script is timed as the C++ workloads are.
  module.def("time_batches", [](const pybind11::function &run, long operations) {
    options.operations = operations;
    return time_batches([&](long count) { return run(count).cast<double>(); });
  });
}
