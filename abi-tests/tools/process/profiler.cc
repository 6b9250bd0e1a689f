// The example profiler, linked in and preloaded.
//
// RUN: %cc -O2 -Wall -Wextra -Werror -fPIC -c %root/unwind/examples/profiler.c %include -o %t.o
// RUN: %cxx -O2 %s %t.o %inspect -o %t && PROFILE=%t.folded %t
// RUN: FileCheck %s <%t.folded
// RUN: %cc -shared %t.o %inspect -o %t.so
// RUN: %cxx -O2 %s -o %t && PROFILE=%t.folded LD_PRELOAD=%t.so %t
// RUN: FileCheck %s <%t.folded
//
// CHECK: {{^}}_start;{{.*}};main;a::<[u8: 3]>;work::spin(int) {{[1-9][0-9]*$}}
// CHECK: {{^}}_start;{{.*}};main;work::first();work::spin(int) {{[1-9][0-9]*$}}
// CHECK: {{^}}_start;{{.*}};main;work::second();work::spin(int) {{[1-9][0-9]*$}}
//
// Each stack has one line.
// RUN: sed 's/ [0-9]*$//' %t.folded | uniq -d | count 0
//
// A program that it becomes, with no profiler, outlives many periods of CPU time.
// RUN: LD_PRELOAD=%t.so env -u LD_PRELOAD %t unprofiled
#include <csignal>
#include <ctime>

#include "Inputs/park.h"

namespace work {

struct sigaction profiler;
volatile sig_atomic_t samples;

void count_sample(int number, siginfo_t *info, void *context) {
  profiler.sa_sigaction(number, info, context);
  samples = samples + 1;
}

FRAME void spin(int count) {
  for (samples = 0; samples < count;)
    continue;
}

FRAME void first() {
  spin(5);
  NO_TAIL_CALL;
}

FRAME void second() {
  spin(10);
  NO_TAIL_CALL;
}

// Its name is Rust's for a::<[u8; 3]>.
FRAME void third() __asm__("_RIC1aAhj3_E");
void third() {
  spin(5);
  NO_TAIL_CALL;
}

} // namespace work

int main(int argc, char **) {
  if (argc > 1) {
    for (const clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)
      continue;
    return 0;
  }
  sigaction(SIGPROF, nullptr, &work::profiler);
  struct sigaction counting = work::profiler;
  counting.sa_sigaction = work::count_sample;
  sigaction(SIGPROF, &counting, nullptr);
  work::first();
  work::second();
  work::third();
}
