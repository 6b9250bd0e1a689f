// The catch site is the function with the try block, even if that was inlined.
//
// REQUIRES: libdw
// RUN: %cxx -O2 -g %s -o %t && %throws --json -o %t.json %t && %sites %t.json | FileCheck %s
#define INLINED static inline __attribute__((always_inline))
static volatile int sink = 1;

template <class Error> __attribute__((noinline)) void fail() {
  if (sink != 0)
    throw Error();
}

INLINED void attempt(bool is_int) {
  try {
    is_int ? fail<int>() : fail<char>();
  } catch (int) {
    sink = 2;
  }
}

// CHECK:      1 char, thrown {{.*}}, caught main:[[@LINE+4]], 1 frames
// CHECK-NEXT: 1 int, thrown {{.*}}, caught attempt{{.*}}:15, 1 frames
int main(int count, char **) {
  try {
    attempt(count != 1);
  } catch (char) {
    sink = 3;
  }
  attempt(count == 1);
}
