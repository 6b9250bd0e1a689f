// Without .eh_frame_hdr, a large program's tables are found wherever the linker put them. One that
// has none is not searched at length.
// RUN: %cxx -O1 -pthread -Wl,--no-eh-frame-hdr %s -o %t && %preloaded %t throw | FileCheck %s
// RUN: %cxx -O1 -pthread -Wl,--no-eh-frame-hdr,-z,noseparate-code %s -o %t.2
// RUN: %preloaded %t.2 throw | FileCheck %s
// RUN: strip -R .eh_frame %t && env LD_PRELOAD=%dropin %t | FileCheck %s --check-prefix=NONE
// RUN: rm %t %t.2
// CHECK: caught 7
// NONE: under an eighth of it was touched
#include <cstdio>
#include <pthread.h>
#include <sys/resource.h>

enum { ASSET_PAGES = 8192 };
__asm__(R"(
  .pushsection .rodata
  .fill 32 << 20, 1, 7
  .section .gcc_except_table, "a"
  .fill 100 << 10, 1, 7
  .text
  .fill 64 << 10, 1, 0xcc
  .rept 10000
  .cfi_startproc
  ret
  .cfi_endproc
  .endr
  .popsection
)");

static long page_faults() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

static void leave_by_pthread_exit() {
  pthread_t thread;
  pthread_create(
      &thread, nullptr, [](void *) -> void * { pthread_exit(nullptr); }, nullptr);
  pthread_join(thread, nullptr);
}

int main(int argc, char **) {
  if (argc == 1) {
    const long before = page_faults();
    leave_by_pthread_exit();
    // The kernel maps 16 pages of a file at each fault.
    if ((page_faults() - before) * 16 < ASSET_PAGES / 8)
      std::puts("under an eighth of it was touched");
    return 0;
  }
  try {
    throw 7;
  } catch (int value) {
    std::printf("caught %d\n", value);
  }
}
