// Debug information puts libstdc++'s C functions in the namespace that defines them. They are still
// known as the runtime's, and a rethrow as a rethrow. This file stands for such a libstdc++.
//
// REQUIRES: libdw
// RUN: %cxx -O0 -g %s -o %t
// RUN: %throws --json -o %t.json %t && %sites %t.json | FileCheck %s
namespace __cxxabiv1 {
extern "C" void __cxa_rethrow() {
  throw 1L;
}
} // namespace __cxxabiv1

// CHECK: 1 long, rethrown main:[[@LINE+3]], caught main:
int main() {
  try {
    __cxxabiv1::__cxa_rethrow();
  } catch (long) {
  }
}
