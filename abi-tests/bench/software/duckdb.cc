// DuckDB's TRY() turns a failing cast into NULL, by one throw for each row. The figure is per row.
#include <cstdint>
#include <string>
#include <utility>

#include "../workloads/harness.h"

// The little that is used of DuckDB's stable C interface. conda-forge packages its header apart.
extern "C" {
using duckdb_config = void *;
using duckdb_database = void *;
using duckdb_connection = void *;
enum duckdb_state { DuckDBSuccess, DuckDBError };
struct duckdb_result {
  uint64_t opaque[6];
};
duckdb_state duckdb_create_config(duckdb_config *);
duckdb_state duckdb_set_config(duckdb_config, const char *name, const char *value);
duckdb_state duckdb_open_ext(const char *path, duckdb_database *, duckdb_config, char **error);
duckdb_state duckdb_connect(duckdb_database, duckdb_connection *);
duckdb_state duckdb_query(duckdb_connection, const char *sql, duckdb_result *);
const char *duckdb_result_error(duckdb_result *);
int64_t duckdb_value_int64(duckdb_result *, uint64_t column, uint64_t row);
void duckdb_destroy_result(duckdb_result *);
}

constexpr long kRows = 500;

static void expect_count(duckdb_connection connection, const std::string &sql, long expected) {
  duckdb_result result;
  if (duckdb_query(connection, sql.c_str(), &result) != DuckDBSuccess)
    fail(duckdb_result_error(&result));
  require(duckdb_value_int64(&result, 0, 0) == expected, "the query's count");
  duckdb_destroy_result(&result);
}

static double cast_bad_rows() {
  duckdb_config config;
  duckdb_database database;
  duckdb_connection connection;
  require(duckdb_create_config(&config) == DuckDBSuccess &&
              duckdb_set_config(config, "threads", "1") == DuckDBSuccess &&
              duckdb_open_ext(nullptr, &database, config, nullptr) == DuckDBSuccess &&
              duckdb_connect(database, &connection) == DuckDBSuccess,
          "a database in memory");
  const long rows = options.operations ? std::exchange(options.operations, 1) : kRows;
  const std::string range = "range(" + std::to_string(rows) + ")";
  expect_count(connection, "CREATE TABLE t AS SELECT 'x' || range AS field FROM " + range, rows);
  const auto query = [&] {
    expect_count(connection, "SELECT count(*) FROM t WHERE TRY(field::INTEGER) IS NULL", rows);
  };
  return time_op(query) / static_cast<double>(rows);
}

static const Workload workload("duckdb", cast_bad_rows);
