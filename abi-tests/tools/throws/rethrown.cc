// A rethrow that ends in std::terminate also shows the object's first throw, and never that of an
// earlier object at the same address. The terminate handler's own rethrow is not counted.
//
// REQUIRES: libdw, clang, libcxx
// RUN: ulimit -c 0
// RUN: for compiler in g++ "g++ -static-libstdc++" "clang++ -stdlib=libc++"; do \
// RUN:   $compiler -g -pthread %s -o %t && \
// RUN:   for way in again future made; do not --crash %throws %t $way; done 2>&1 | FileCheck %s || exit; \
// RUN: done
// RUN: not --crash %throws --json -o %t.json %t again && %sites %t.json && grep -q first_frames %t.json
#include <future>
#include <stdexcept>
#include <string>

void culprit() {
  throw std::runtime_error("why");
}

// CHECK:      ended in std::terminate: again() is noexcept
// CHECK:      It was first thrown from:
// CHECK-NEXT: #0 __cxa_throw
// CHECK-NEXT: #1 culprit() at
// CHECK-NEXT: #2 again() at
// CHECK:      Total: 102 throws (1 rethrown)
void again() noexcept {
  try {
    culprit();
  } catch (...) {
    throw;
  }
}

int main(int, char **argv) {
  const std::string way = argv[1];
  for (int i = 0; i < 100; i++) {
    try {
      throw std::runtime_error("earlier");
    } catch (...) {
    }
  }
  if (way == "again")
    again();

  // CHECK:      there is no handler for it
  // CHECK:      It was first thrown from:
  // CHECK-NEXT: #0 __cxa_throw
  // CHECK-NEXT: #1 culprit() at
  // CHECK:      Total: 102 throws (1 rethrown)
  if (way == "future")
    std::async(std::launch::async, culprit).get();

  // CHECK:     there is no handler for it
  // CHECK-NOT: #1 main at {{.*}}:[[@LINE-16]]
  // CHECK:     Total:
  std::rethrow_exception(std::make_exception_ptr(std::runtime_error("made")));
}
