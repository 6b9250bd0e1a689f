// GDB's `next` over a call that throws stops in the handler, and not at the program's end.
//
// REQUIRES: gdb
// RUN: %cxx -O0 -g %s -o %t
// RUN: next() { gdb -nx -batch "$@" -ex 'break stop_here' -ex run -ex finish -ex next -ex next \
// RUN:   -ex 'info sharedlibrary' %t 2>&1; }
// RUN: next -ex 'set environment LD_PRELOAD=%dropin' | FileCheck %s --check-prefixes=CHECK,DROPIN -DLIBRARY=%dropin
// RUN: strip %dropin -o %t.stripped.so
// RUN: next -ex 'set environment LD_PRELOAD=%t.stripped.so' | FileCheck %s
// RUN: %cxx -O0 -g %s %link -o %t && next | FileCheck %s
// RUN: %cxx -O0 -g %s %static_link -static -Wl,--gc-sections -o %t && next | FileCheck %s

static void stop_here() {}

static void throw_through_cleanup() {
  struct Cleanup {
    ~Cleanup() {}
  } local;
  throw 1;
}

int main() {
  try {
    stop_here();
    // CHECK: {{^}}[[#@LINE+1]] throw_through_cleanup();
    throw_through_cleanup();
    // CHECK-NEXT: {{^}}[[#@LINE+1]] } catch (int) {
  } catch (int) {
    // CHECK-NEXT: {{^}}[[#@LINE+1]] return 0;
    return 0;
  }
  return 1;
}
// DROPIN: [[LIBRARY]]
