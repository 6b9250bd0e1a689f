// The request of request.h with its error returned, as with std::expected. Nothing unwinds, so this
// is the least that a throw could cost.
#include <memory>

#include "request.h"

enum class Kind { kSyntax, kMemory, kLogic, kSystem, kRange, kLocked };

struct Outcome {
  Kind kind;
  std::unique_ptr<std::exception> error;
};

NOINLINE static Outcome lock_row() {
  return {Kind::kLocked, std::make_unique<RowLocked>()};
}

template <Outcome (*Inner)(), class Local, Kind... Handled> NOINLINE static Outcome layer() {
  [[maybe_unused]] const Local local{};
  Outcome outcome = Inner();
  require(outcome.error && ((outcome.kind != Handled) && ...), "the kind of error");
  return outcome;
}

constexpr auto update_table = layer<lock_row, Guard>;
constexpr auto run_plan = layer<update_table, Bare>;
constexpr auto run_statement = layer<run_plan, Guard, Kind::kSyntax, Kind::kMemory>;
constexpr auto use_connection = layer<run_statement, Guard>;
constexpr auto read_arguments = layer<use_connection, Bare, Kind::kLogic>;
constexpr auto route = layer<read_arguments, Bare>;
constexpr auto handle = layer<route, Guard, Kind::kSystem, Kind::kRange>;

NOINLINE static void serve_with_values() {
  const long expected = destroyed + Request<RowLocked>::kDestructors;
  check_complaint(*handle().error);
  require(destroyed == expected, "destructor count");
}

static const Workload workload("error-value", [] { return time_op(serve_with_values); });
