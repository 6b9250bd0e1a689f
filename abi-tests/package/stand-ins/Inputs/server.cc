// A program that knows nothing of uncoil: it throws, ends a thread, and takes a backtrace.
//
// CHECK:      100 caught, 500 destructors
// GCC-NEXT:   the CFA is the frame's own stack pointer
// PSABI-NEXT: the CFA is the caller's stack pointer
// CHECK-NEXT: pthread_exit ran 1 destructor

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <unwind.h>

#include <stdexcept>

static int destroyed;

struct Guard {
  ~Guard() {
    destroyed++;
  }
};

__attribute__((noinline)) static void fail(int depth) {
  Guard guard;
  if (depth == 0)
    throw std::runtime_error("no");
  fail(depth - 1);
}

static _Unwind_Reason_Code note_first_cfa(_Unwind_Context *context, void *cfa) {
  *static_cast<uintptr_t *>(cfa) = _Unwind_GetCFA(context);
  return _URC_NORMAL_STOP;
}

// The variable lies between the two meanings.
__attribute__((noinline)) static void show_cfa() {
  uintptr_t cfa = 0;
  _Unwind_Backtrace(note_first_cfa, &cfa);
  printf("the CFA is %s stack pointer\n",
         cfa != 0 && cfa <= uintptr_t(&cfa) ? "the frame's own" : "the caller's");
}

static void *leave(void *) {
  Guard guard;
  pthread_exit(nullptr);
}

int main() {
  int caught = 0;
  for (int i = 0; i < 100; i++)
    try {
      fail(4);
    } catch (const std::exception &) {
      caught++;
    }
  printf("%d caught, %d destructors\n", caught, destroyed);
  show_cfa();

  destroyed = 0;
  pthread_t thread;
  pthread_create(&thread, nullptr, leave, nullptr);
  pthread_join(thread, nullptr);
  printf("pthread_exit ran %d destructor\n", destroyed);
}
