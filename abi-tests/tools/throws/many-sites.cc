// Of thousands of sites the table looks up only the costliest. Its total is exact all the same, and
// --top 0 has them all.
//
// RUN: %cxx -std=c++17 %s -o %t && %throws --top 1 %t 2>&1 | FileCheck %s
// CHECK:      20000 {{.*}} char
// CHECK-NEXT: thrown in void fail<char, 0>()
// CHECK:      2187 {{.*}} at up to 2187 other sites
// CHECK:      --top 0 looks up all
// CHECK:      Total: 22187 throws
// RUN: %throws --top 0 %t 2>&1 | grep -c 'thrown in void fail<int' | grep -x 2187
template <class Error, int kSite> void fail() {
  throw Error();
}

template <class Error, int kSite> void attempt() {
  try {
    fail<Error, kSite>();
  } catch (...) {
  }
}

template <int kDepth, int kSite> void attempt_all() {
  if constexpr (kDepth == 0) {
    attempt<int, kSite>();
  } else {
    attempt_all<kDepth - 1, 3 * kSite>();
    attempt_all<kDepth - 1, 3 * kSite + 1>();
    attempt_all<kDepth - 1, 3 * kSite + 2>();
  }
}

int main() {
  attempt_all<7, 0>();
  for (int i = 0; i < 20000; i++)
    attempt<char, 0>();
}
