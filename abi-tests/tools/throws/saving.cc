// The report ends with what the program's own unwinder would take. It names the cure for a program
// that misses the fast path, and only for such a program.
//
// RUN: %cxx -O2 %s -o %t && %throws %t 2>&1 | FileCheck %s --implicit-check-not=missed
// CHECK:      Total: 2000 throws across {{[0-9]+}} frames in {{.*}} on uncoil.
// CHECK-NEXT: On libgcc_s.so.1, the program's own unwinder, they would take about {{[0-9.]+ [mu]?s}}.
// CHECK-NEXT: uncoil saves {{.*}}% of the run's CPU time: {{.*}}
// CHECK-NOT:  {{.}}
// RUN: %throws --json -o %t.json %t && %python -m json.tool %t.json | FileCheck %s --check-prefix=JSON
// JSON: "unwinder": "libgcc_s.so.1",
// JSON: "saved_share": 0.
//
// RUN: env UNCOIL_CACHE=off %throws %t 2>&1 | grep 'missed the fast path because of UNCOIL_CACHE=off'
// RUN: env LD_LIBRARY_PATH=%build %throws %t 2>&1 | grep 'What uncoil saves is unknown'
// RUN: %cxx -O2 -static-libstdc++ %s -o %t.static
// RUN: %throws %t.static 2>&1 | grep 'static missed the fast path, .* static C++ runtime. Link it with -luncoil'
// RUN: %cxx -O2 -static-libstdc++ %s %link -o %t.linked
// RUN: %throws %t.linked 2>&1 | FileCheck %s --implicit-check-not=missed
template <class Error> __attribute__((noinline)) void fail(Error error) {
  throw error;
}

int main() {
  for (int i = 0; i < 2000; i++) {
    try {
      i % 2 == 0 ? fail(1) : fail("A pointer is slower on any runtime, and no flag cures that.");
    } catch (...) {
    }
  }
}
