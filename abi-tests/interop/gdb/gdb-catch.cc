// GDB's catchpoints and `next` work on a throw that has been made many times before.
//
// REQUIRES: gdb
// RUN: %cxx -O0 -g %s -o %t
// RUN: gdb -nx -batch -ex 'set environment LD_PRELOAD=%dropin' -ex 'break warm' -ex run \
// RUN:   -ex 'catch throw' -ex 'catch catch' -ex continue -ex backtrace -ex continue -ex backtrace \
// RUN:   -ex 'delete 2 3' -ex continue -ex finish -ex next -ex next \
// RUN:   -ex 'info sharedlibrary' %t 2>&1 | FileCheck %s -DLIBRARY=%dropin
// CHECK: Catchpoint 2 (exception thrown)
// CHECK: in fail ()
// CHECK: in main ()
// CHECK: Catchpoint 3 (exception caught)
// CHECK: #1 {{.*}} in main ()

struct Base {};
struct Derived : Base {};

static void warm() {}

static void fail() {
  struct Cleanup {
    ~Cleanup() {}
  } local;
  throw Derived();
}

int main() {
  int caught = 0;
  for (int round = 0; round < 12; round++) {
    try {
      if (round >= 10)
        warm();
      // CHECK: {{^}}[[#@LINE+1]] fail();
      fail();
      // CHECK-NEXT: {{^}}[[#@LINE+1]] } catch (const Base &) {
    } catch (const Base &) {
      // CHECK-NEXT: {{^}}[[#@LINE+1]] caught++;
      caught++;
    }
  }
  return caught != 12;
}
// CHECK: [[LIBRARY]]
