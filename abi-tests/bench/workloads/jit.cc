// A JIT: register 20,000 functions one by one, throw through each at once, drop them all.
#include "generated_code.h"

static double jit_churn() {
  const size_t count = options.operations ? static_cast<size_t>(options.operations) : 20000;
  const GeneratedCode code(count);
  const double start = now_ns();
  for (size_t i = 0; i < count; i++) {
    code.add(i);
    expect_throw(0, [&] { code.call(i, throw_int); });
  }
  for (size_t i = 0; i < count; i++)
    code.remove(i);
  return (now_ns() - start) / static_cast<double>(count);
}

static const Workload workload("jit-churn", jit_churn);
