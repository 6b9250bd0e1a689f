// Two ways in which JITs register their code.
#include <cstddef>
#include <new>

#include "generated_code.h"

// Register 20,000 functions one by one, throw through each at once, drop them all.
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

// One section describes all the functions, and is registered afresh whenever it gains one.
class GrowingSection {
public:
  explicit GrowingSection(size_t capacity)
      : code(generate_functions(capacity)), bytes(sizeof(Cie) + (capacity + 1) * sizeof(Fde)) {
    new (bytes.data()) Cie;
  }

  const Fde &append() {
    const size_t offset = sizeof(Cie) + count * sizeof(Fde);
    Fde *fde = new (&bytes[offset]) Fde;
    fde->cie_offset = static_cast<uint32_t>(offset + offsetof(Fde, cie_offset));
    fde->start = code + count++ * kCodeStride;
    return *fde;
  }
  void *start() {
    return bytes.data();
  }

private:
  char *code;
  std::vector<char> bytes; // Zero beyond the last FDE, which ends the section.
  size_t count = 0;
};

// The mean time to add one more function to a section of --size.
template <bool ThrowsEachTime> static double grow_section() {
  const long size = given_size(), steps = options.operations ? options.operations : 20;
  GrowingSection section(static_cast<size_t>(size + steps));
  const Fde *newest = nullptr;
  const auto throw_through_newest = [&] { expect_throw(0, [&] { newest->call(throw_int); }); };
  for (long i = 0; i < size; i++)
    newest = &section.append();
  __register_frame(section.start());
  throw_through_newest();
  const double time = time_once([&] {
    for (long i = 0; i < steps; i++) {
      __deregister_frame(section.start());
      newest = &section.append();
      __register_frame(section.start());
      if (ThrowsEachTime)
        throw_through_newest();
    }
  });
  throw_through_newest();
  __deregister_frame(section.start());
  return time / static_cast<double>(steps);
}

static const Workload workloads[] = {
    {"jit-churn", jit_churn},
    {"jit-growing", grow_section<false>},
    {"jit-growing-throw", grow_section<true>},
};
