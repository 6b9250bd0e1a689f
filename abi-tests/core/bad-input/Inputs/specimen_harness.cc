// usage: TEST LIBRARY [registered]
#include "specimen_harness.h"

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "uncoil/trace.h"
#include "unwind.h"

#define REQUIRE(condition) require(condition, #condition)

bool is_registered;

namespace {

constexpr int max_frames = 1 << 17;

int case_line, case_count, failure_count, destructor_runs;
outcome expected;
std::jmp_buf way_out;
_Unwind_Exception exception;
const char *catcher_frame;
void *catcher_return;

struct trace {
  void *addresses[max_frames];
  int count;
} by_callback, by_array;

void require(bool holds, const char *condition) {
  if (holds)
    return;
  std::fprintf(stderr, "line %d: not so: %s\n", case_line, condition);
  std::exit(1);
}

void check_trace(const trace &trace) {
  int at = 0;
  while (at < trace.count && (uintptr_t)trace.addresses[at] != specimen.return_address)
    at++;
  const int beyond = trace.count - at - 1;
  if (expected.most_beyond == WHOLE_STACK)
    REQUIRE(beyond >= 2 && trace.addresses[at + 2] == catcher_return);
  else
    REQUIRE(beyond >= expected.fewest_beyond && beyond <= expected.most_beyond);
}

_Unwind_Reason_Code record_frame(_Unwind_Context *context, void *) {
  REQUIRE(by_callback.count < max_frames);
  _Unwind_GetCFA(context); // The psABI's, which runs the frame's own rules.
  if (_Unwind_GetIP(context) != 0)
    by_callback.addresses[by_callback.count++] = (void *)_Unwind_GetIP(context);
  return _URC_NO_REASON;
}

uncoil_status run_cursor_out() {
  uncoil_cursor cursor;
  uncoil_status status = uncoil_cursor_init(&cursor);
  while (status == UNCOIL_OK && uncoil_cursor_found_by(&cursor) < UNCOIL_FOUND_BY_FRAME_POINTER)
    status = uncoil_cursor_step(&cursor);
  return status == UNCOIL_OK ? UNCOIL_NO_TABLE : status;
}

void take_backtraces() {
  const uncoil_status cause = run_cursor_out();
  require(cause == expected.cause, uncoil_status_text(cause));

  by_callback.count = 0;
  const _Unwind_Reason_Code code = _Unwind_Backtrace(record_frame, nullptr);
  const bool is_clean = expected.raise == outcome::RUNS_OUT || cause == UNCOIL_END_OF_STACK ||
                        cause == UNCOIL_NO_RULES;
  REQUIRE(code == (is_clean ? _URC_END_OF_STACK : _URC_FATAL_PHASE1_ERROR));
  check_trace(by_callback);
  by_array.count = uncoil_backtrace(by_array.addresses, max_frames);
  check_trace(by_array);
}

void raise_exception() {
  static char before[4096];
  const char *callers = static_cast<const char *>(__builtin_dwarf_cfa());
  const size_t size = catcher_frame - callers;
  REQUIRE(size <= sizeof before);
  std::memcpy(before, callers, size);
  const _Unwind_Reason_Code code = _Unwind_RaiseException(&exception);
  REQUIRE(expected.raise != outcome::IS_CAUGHT);
  REQUIRE(code ==
          (expected.raise == outcome::IS_FATAL ? _URC_FATAL_PHASE1_ERROR : _URC_END_OF_STACK));
  REQUIRE(std::memcmp(before, callers, size) == 0 && destructor_runs == 0);
  std::longjmp(way_out, 1);
}

void raise_under_destructor() {
  const struct counted {
    ~counted() {
      destructor_runs++;
    }
  } local;
  raise_exception();
}

_Unwind_Reason_Code never_stop(int, _Unwind_Action, _Unwind_Exception_Class, _Unwind_Exception *,
                               _Unwind_Context *, void *) {
  return _URC_NO_REASON;
}

void unwind_by_force() {
  const _Unwind_Reason_Code code = _Unwind_ForcedUnwind(&exception, never_stop, nullptr);
  REQUIRE(code ==
          (expected.raise == outcome::IS_FATAL ? _URC_FATAL_PHASE2_ERROR : _URC_END_OF_STACK));
}

void catcher(void (*callee)()) {
  catcher_frame = static_cast<const char *>(__builtin_dwarf_cfa());
  catcher_return = __builtin_return_address(0);
  try {
    specimen.function(callee, specimen.rbp);
  } catch (...) {
    REQUIRE(expected.raise == outcome::IS_CAUGHT);
    REQUIRE(destructor_runs == 1);
    destructor_runs = 0;
  }
}

} // namespace

bool enter_case(int line) {
  case_line = line;
  const pid_t child = fork();
  if (child == 0) {
    const rlimit cpu_seconds = {10, 10}; // A hang fails its own case, however busy the machine is.
    setrlimit(RLIMIT_CPU, &cpu_seconds);
    return true;
  }
  int status = -1;
  waitpid(child, &status, 0);
  case_count++;
  failure_count += status != 0;
  if (WIFSIGNALED(status))
    std::fprintf(stderr, "line %d: %s\n", line, strsignal(WTERMSIG(status)));
  return false;
}

void finish_case(outcome outcome) {
  expected = outcome;
  install_tables();
  for (int pass = 0; pass < 2; pass++) {
    if (setjmp(way_out) == 0)
      catcher(raise_under_destructor);
    if (expected.raise != outcome::IS_CAUGHT)
      catcher(unwind_by_force);
    catcher(take_backtraces);
  }
  std::exit(0);
}

int main(int argc, char **argv) {
  is_registered = argc > 2;
  load_specimen(argv[1]);
  cases();
  std::printf("%d of %d cases failed\n", failure_count, case_count);
  return failure_count != 0 || case_count == 0;
}
