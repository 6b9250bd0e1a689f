// The library that host.c loads many copies of.
#include "hop.h"

#include "harness.h"

struct Counted {
  long *counter;
  ~Counted() {
    ++*counter;
    KEEP_FRAME();
  }
};

extern "C" __attribute__((visibility("default"))) void hop(const Hop *rest, long *counter);

void hop(const Hop *rest, long *counter) {
  const Counted local{counter};
  rest->call(rest + 1, counter);
}
