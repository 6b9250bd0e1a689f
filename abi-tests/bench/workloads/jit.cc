// The ways in which JITs register their code.
#include <cstddef>
#include <new>
#include <numeric>
#include <random>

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

  Fde &append() {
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

// Processor time for each of `count` tables, from the first `add` to the last `remove`. The throw
// between them makes an unwinder that puts off its work do it.
template <class Add, class Call, class Remove>
static double time_tables(size_t count, Add add, Call call, Remove remove) {
  const double start = now_ns(CLOCK_THREAD_CPUTIME_ID);
  for (size_t i = 0; i < count; i++)
    add(i);
  expect_throw(0, call);
  for (size_t i = 0; i < count; i++)
    remove(i);
  return (now_ns(CLOCK_THREAD_CPUTIME_ID) - start) / static_cast<double>(count);
}

static size_t table_count() {
  return static_cast<size_t>(options.operations ? options.operations : given_size());
}

static double register_shuffled() {
  const size_t count = table_count();
  const GeneratedCode code(count);
  std::vector<size_t> adding(count);
  std::iota(adding.begin(), adding.end(), 0);
  std::vector<size_t> removing = adding;
  std::mt19937 random(1);
  std::shuffle(adding.begin(), adding.end(), random);
  std::shuffle(removing.begin(), removing.end(), random);
  return time_tables(
      count, [&](size_t i) { code.add(adding[i]); }, [&] { code.call(count / 2, throw_int); },
      [&](size_t i) { code.remove(removing[i]); });
}

// As JITs do that were written for LLVM's unwinder.
static double register_each_fde() {
  const size_t count = table_count();
  GrowingSection section(count);
  std::vector<Fde *> fdes(count);
  std::generate(fdes.begin(), fdes.end(), [&] { return &section.append(); });
  return time_tables(
      count, [&](size_t i) { __register_frame(fdes[i]); },
      [&] { fdes[count / 2]->call(throw_int); }, [&](size_t i) { __deregister_frame(fdes[i]); });
}

static double register_over_one_buffer() {
  const size_t count = table_count();
  const GeneratedCode code(count, 1);
  return time_tables(
      count, [&](size_t i) { code.add(i); }, [&] { code.call(count - 1, throw_int); },
      [&](size_t i) { code.remove(i); });
}

static const Workload workloads[] = {
    {"register-shuffled", register_shuffled},      {"register-each-fde", register_each_fde},
    {"register-reused", register_over_one_buffer}, {"jit-churn", jit_churn},
    {"jit-growing", grow_section<false>},          {"jit-growing-throw", grow_section<true>},
};
