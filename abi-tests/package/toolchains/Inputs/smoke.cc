// A little of everything that libgcc_s is used for: a throw, a thread's exit, a backtrace and
// arithmetic.
#include <execinfo.h>
#include <pthread.h>

#include "noisy.h"

static void fail() {
  Noisy noisy{"thrower"};
  throw 1;
}

static void *leave(void *) {
  Noisy noisy{"thread"};
  pthread_exit(nullptr);
}

// CHECK:      ~thrower
// CHECK-NEXT: caught
// CHECK-NEXT: ~thread
// CHECK-NEXT: backtrace of 3
// CHECK-NEXT: quotient 1024
int main() {
  try {
    fail();
  } catch (int) {
    puts("caught");
  }
  pthread_t thread;
  if (pthread_create(&thread, nullptr, leave, nullptr) != 0 || pthread_join(thread, nullptr) != 0)
    return 1;
  void *addresses[3];
  printf("backtrace of %d\n", backtrace(addresses, 3));
  const volatile __int128 dividend = static_cast<__int128>(3) << 100,
                          divisor = static_cast<__int128>(3) << 90;
  printf("quotient %d\n", static_cast<int>(dividend / divisor));
}
