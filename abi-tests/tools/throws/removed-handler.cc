// GCC sees that nothing can leave `work`, and removes main's handler, so that main's table forbids
// the first exception. That one never came so far, and main is not blamed.
//
// RUN: g++ -O2 -g -w %s -o %t && ulimit -c 0
// RUN: not --crash %throws --json -o %t.json %t 2>&1 | FileCheck %s --implicit-check-not=noexcept
// CHECK: char ended in std::terminate: it left the destructor Loud::~Loud()
// CHECK: int was unwinding the stack
// RUN: %sites %t.json | grep '1 int, .* unfinished -,'
template <class Error> __attribute__((noinline)) void fail() {
  throw Error();
}

struct Loud {
  __attribute__((noinline)) ~Loud() noexcept(false) {
    fail<char>();
  }
};

__attribute__((noinline)) void work() {
  Loud loud;
  fail<int>();
}

int main() {
  try {
    fail<long>(); // So that main has a table.
  } catch (long) {
  }
  try {
    work();
  } catch (...) {
  }
}
