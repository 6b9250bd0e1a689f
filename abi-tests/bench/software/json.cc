// nlohmann-json parses a small document that has a syntax error near its end.
#include <nlohmann/json.hpp>

#include "../workloads/harness.h"

static void parse_bad_document() {
  static const std::string text = R"({"id": 7, "tags": ["a", "b"], "price": })";
  try {
    const nlohmann::json document = nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error &error) {
    require(error.id == 101 && error.byte == text.size(), "the place of the error");
    return;
  }
  fail("the document was accepted");
}

static const Workload workload("json", [] { return time_op(parse_bad_document); });
