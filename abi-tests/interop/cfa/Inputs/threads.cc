// CHECK:      ~exiting
// CHECK-NEXT: ~outermost
// CHECK-NEXT: exited
// CHECK-NEXT: ~waiting
// CHECK-NEXT: ~outermost
// CHECK-NEXT: cancelled

#include "ending-threads.h"

int main() {
  run_thread(exit_thread, false);
  run_thread(wait_to_be_cancelled, true);
  try {
    throw 0; // In a dynamic link, the system's libgcc_s may have done all the unwinding so far.
  } catch (int) {
  }
}
