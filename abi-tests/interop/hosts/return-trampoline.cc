// A tracer replaces return addresses with its trampoline, whose personality puts each back when an
// unwinder comes by. Throws and thread exits pass, with every cleanup, however often they repeat
// and whichever frames are traced.
//
// RUN: %cxx -O1 -fno-omit-frame-pointer -pthread %s -o %t && %on_both %t | FileCheck %s
// CHECK-COUNT-48: caught: 2 cleanups, 0 still traced
// CHECK-COUNT-16: exited: 2 cleanups, 0 still traced

#include <pthread.h>
#include <stdio.h>
#include <unwind.h>

enum { DEPTH = 4 };

static struct { void **slot, *address; } traced[DEPTH];
static int traced_count, cleanups;

extern "C" void trampoline();
asm(".pushsection .text\n"
    "  .cfi_startproc\n"
    "  .cfi_personality 0x1b, restore_return\n"
    "  .cfi_def_cfa %rsp, 0\n"
    "  .cfi_offset %rip, -8\n"
    "  nop\n"
    "trampoline: ud2\n"
    "  .cfi_endproc\n"
    ".popsection");

extern "C" _Unwind_Reason_Code restore_return(int, _Unwind_Action, _Unwind_Exception_Class,
                                              _Unwind_Exception *, _Unwind_Context *) {
  traced_count--;
  *traced[traced_count].slot = traced[traced_count].address;
  return _URC_CONTINUE_UNWIND;
}

struct Cleanup {
  ~Cleanup() {
    cleanups++;
  }
};

struct NoCleanup {};

// Bit N of `which` traces the frame at depth N. The two innermost have no cleanup.
template <typename Local = Cleanup>
[[gnu::noinline]] static void descend(int depth, long which, void (*leave)()) {
  [[maybe_unused]] const Local local{};
  if ((which >> depth & 1) != 0) {
    void **slot = static_cast<void **>(__builtin_frame_address(0)) + 1;
    traced[traced_count++] = {slot, *slot};
    *static_cast<void *volatile *>(slot) = reinterpret_cast<void *>(trampoline);
  }
  if (depth + 1 == DEPTH)
    leave();
  else
    (depth == 0 ? descend<Cleanup> : descend<NoCleanup>)(depth + 1, which, leave);
}

static void report(const char *event) {
  printf("%s: %d cleanups, %d still traced\n", event, cleanups, traced_count);
  cleanups = 0;
}

int main() {
  for (long round = 0; round < 3 << DEPTH; round++) {
    try {
      descend(0, round / 3, [] { throw 1; });
    } catch (int) {
      report("caught");
    }
  }
  for (long which = 0; which < 1 << DEPTH; which++) {
    const auto start = [](void *data) {
      descend(0, *static_cast<long *>(data), [] { pthread_exit(nullptr); });
      return data;
    };
    pthread_t thread;
    pthread_create(&thread, nullptr, start, &which);
    pthread_join(thread, nullptr);
    report("exited");
  }
}
