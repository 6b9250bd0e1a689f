// The cursor gets past a frame with no table. A throw must not, even afterwards: it could not
// restore that frame's registers or run its cleanups.
//
// RUN: %cc -O2 %no_tables -c %S/Inputs/no-table.c -o %t.o
// RUN: %cxx -O2 %include %s %t.o %link -o %t && %t | FileCheck %s

// CHECK:      cursor: start table frame-pointer table table table;
// CHECK-NEXT: _Unwind_Backtrace: 2 frames
// CHECK-NEXT: forced unwind: 1 frames before the end
// CHECK-NEXT: terminate

#include <unwind.h>

#include <exception>

#include "Inputs/walks.h"
#include "noisy.h"

extern "C" void call_without_table(int depth, void (*callee)());

static int frames;

static _Unwind_Reason_Code count_frame(_Unwind_Context *, void *) {
  frames++;
  return _URC_NO_REASON;
}

static _Unwind_Reason_Code count_stop(int, _Unwind_Action actions, _Unwind_Exception_Class,
                                      _Unwind_Exception *, _Unwind_Context *, void *) {
  frames += (actions & _UA_END_OF_STACK) == 0;
  return _URC_NO_REASON;
}

static void try_each_way() {
  static walk found;
  uncoil_cursor cursor;
  uncoil_cursor_init(&cursor);
  walk_from(&cursor, &found);
  print_walk("cursor", &found);
  _Unwind_Backtrace(count_frame, nullptr);
  printf("_Unwind_Backtrace: %d frames\n", frames);
  frames = 0;
  static _Unwind_Exception exception;
  REQUIRE(_Unwind_ForcedUnwind(&exception, count_stop, nullptr) == _URC_END_OF_STACK);
  printf("forced unwind: %d frames before the end\n", frames);
  throw 1;
}

int main() {
  std::set_terminate([] {
    puts("terminate");
    fflush(stdout);
    _exit(0);
  });
  try {
    Noisy local{"beyond the gap"};
    call_without_table(1, try_each_way);
  } catch (int) {
    puts("caught");
  }
}
