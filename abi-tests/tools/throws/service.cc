// A service started with UNCOIL_THROWS=1 is read while it runs, with its forked workers. Only its
// user can read the recording, which goes when the service does.
//
// RUN: %cxx %s -o %t
// RUN: env UNCOIL_THROWS=' On' LD_PRELOAD=%dropin %t '%throws --json --pid $PPID >%t.json; \
// RUN:   awk "/SYSV/ { print \$5 }" /proc/$PPID/maps >%t.id; cp /proc/sysvipc/shm %t.during'
// RUN: %sites %t.json | FileCheck %s
// CHECK:      30 int, thrown work(int)
// CHECK-NEXT: total 30
// The mode is 600, and the mark for removal.
// RUN: awk -v id=$(cat %t.id) '$2 == id { print $3 }' %t.during | grep -x 1600
// RUN: awk -v id=$(cat %t.id) '$2 == id' /proc/sysvipc/shm | count 0
//
// RUN: not env LD_PRELOAD=%dropin %t '%throws --pid $PPID' 2>&1 | grep 'with UNCOIL_THROWS=1'
// RUN: %cxx -static-libgcc -static-libstdc++ %s -o %t.private
// RUN: env UNCOIL_THROWS=1 LD_PRELOAD=%dropin %t.private '%throws --pid $PPID' 2>&1 | grep -e -static-libgcc
// RUN: not %throws --pid 2147483647 2>&1 | grep 'no such process'
// RUN: env UNCOIL_THROWS=maybe LD_PRELOAD=%dropin %t true 2>&1 | grep 'ignoring UNCOIL_THROWS=maybe'
// RUN: env UNCOIL_THROWS=segment:$(cat %t.id) LD_PRELOAD=%dropin %t true 2>&1 | \
// RUN:   grep 'not recorded: the recording has ended'
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void work(int count) {
  for (int i = 0; i < count; i++) {
    try {
      throw i;
    } catch (int) {
    }
  }
}

int main(int, char **argv) {
  if (fork() == 0) {
    work(20);
    return 0;
  }
  wait(nullptr);
  work(10);
  return system(argv[1]) != 0;
}
