// One cold throw and two warm ones, each ending a line.
#include <cstdio>

#include "cleanup_frames.h"

int main() {
  for (int i = 0; i < 3; i++) {
    cleanups_run = 0;
    try {
      call_through_cleanups([] { throw 42; });
    } catch (int value) {
      std::printf("caught %d after %d cleanups\n", value, cleanups_run);
    }
  }
}
