// A server's request that fails eight frames down. Four of the frames have a destructor, and three
// have handlers, five clauses in all, that do not match.
#pragma once

#include <new>
#include <stdexcept>
#include <system_error>

#include "chain.h"

constexpr char kComplaint[] = "the row is locked";

struct ServiceError : std::runtime_error {
  using runtime_error::runtime_error;
};
struct SyntaxError : ServiceError {
  using ServiceError::ServiceError;
};
struct StorageError : ServiceError {
  using ServiceError::ServiceError;
};
struct RowLocked : StorageError {
  RowLocked() : StorageError(kComplaint) {}
};

inline void check_complaint(const std::exception &error) {
  require(error.what()[4] == kComplaint[4], "the error's message");
}

template <class Error> struct Request {
  static constexpr long kDestructors = 4;

  NOINLINE static void lock_row() {
    throw Error();
  }
  NOINLINE static void update_table() {
    const Guard latch;
    lock_row();
  }
  NOINLINE static void run_plan() {
    update_table();
    KEEP_FRAME();
  }
  NOINLINE static void run_statement() {
    const Guard plan;
    try {
      run_plan();
    } catch (const SyntaxError &) {
      fail("caught as SyntaxError");
    } catch (const std::bad_alloc &) {
      fail("caught as bad_alloc");
    }
  }
  NOINLINE static void use_connection() {
    const Guard lease;
    run_statement();
  }
  NOINLINE static void read_arguments() {
    try {
      use_connection();
    } catch (const std::logic_error &) {
      fail("caught as logic_error");
    }
  }
  NOINLINE static void route() {
    read_arguments();
    KEEP_FRAME();
  }
  NOINLINE static void handle() {
    const Guard session;
    try {
      route();
    } catch (const std::system_error &) {
      fail("caught as system_error");
    } catch (const std::out_of_range &) {
      fail("caught as out_of_range");
    }
  }
};

// `Handle` ends in a Request, and may put frames with more destructors around it.
template <Leaf Handle = Request<RowLocked>::handle, long MoreDestructors = 0>
NOINLINE void serve() {
  const long expected = destroyed + Request<RowLocked>::kDestructors + MoreDestructors;
  try {
    Handle();
  } catch (const std::exception &error) {
    check_complaint(error);
    require(destroyed == expected, "destructor count");
    return;
  }
  fail("the request did not throw");
}
