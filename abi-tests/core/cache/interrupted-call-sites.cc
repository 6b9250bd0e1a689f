// A fault in the first instruction after a call site, and in the first of one. libc++abi looks up
// the byte before the fault, so its answers are not those of the faulting address's own entry.
//
// REQUIRES: libcxx
// RUN: clang++ -O2 -stdlib=libc++ %s -o %t && %t | FileCheck %s
// RUN: %preloaded %t | FileCheck %s
// CHECK-COUNT-2: {{^}}cleanup, caught outside
// CHECK-COUNT-2: {{^}}caught inside
#include <csignal>
#include <cstdio>

using Function = void (*)();

struct Guard {
  ~Guard() {
    std::printf("cleanup, ");
  }
};

__attribute__((noinline)) int faults_after_site(Function idle, const volatile int *null) {
  const Guard guard;
  idle();
  return *null;
}

__attribute__((noinline)) void faults_at_site(Function idle, const Function *null) {
  try {
    idle();
    try {
      (*null)();
    } catch (double) {
      std::printf("wrong handler\n");
    }
  } catch (int) {
    std::printf("caught inside\n");
  }
}

static volatile Function idle = [] {};
static void *volatile null;

int main() {
  struct sigaction action = {};
  action.sa_handler = [](int) { throw 1; };
  action.sa_flags = SA_NODEFER;
  sigaction(SIGSEGV, &action, nullptr);
  for (int i = 0; i < 2; i++) {
    try {
      faults_after_site(idle, static_cast<int *>(null));
    } catch (int) {
      std::printf("caught outside\n");
    }
  }
  for (int i = 0; i < 2; i++)
    faults_at_site(idle, static_cast<Function *>(null));
}
