// What a user sees: an unmodified program terminates, and UNCOIL_LOG=1 on the drop-in says which
// function is to blame.
// RUN: echo 'void without_table(void (*callee)(void)) { callee(); }' | \
// RUN:   %cc -xc -fno-{asynchronous-,}unwind-tables -shared -fPIC - -o %t.so
// RUN: %cxx %s %t.so -o %t
// RUN: not --crash env UNCOIL_LOG=1 LD_PRELOAD=%dropin %t 2>%t.log
// RUN: sed -n 's/.*throw failed.*+\(0x[0-9a-f]*\).*/\1/p' %t.log | addr2line -fe %t.so >%t.name
// RUN: cat %t.log %t.name | FileCheck %s -DLIBRARY=%t.so
// CHECK:      uncoil: frame 0, {{.*}}libstdc++.so.6+0x
// CHECK:      uncoil: throw failed at frame {{[23]}}, {{.*}} ([[LIBRARY]]+0x{{.*}}): no unwind table covers the address
// CHECK-NEXT: terminate called after throwing an instance of 'int'
// CHECK:      {{^}}without_table{{$}}

extern "C" void without_table(void (*callee)());

int main() {
  try {
    without_table([]() { throw 1; });
  } catch (int) {
  }
}
