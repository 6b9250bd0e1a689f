// A throw's time includes its destructors, whether they sleep or work. Each takes at least as long as
// it asks for, on any machine.
//
// RUN: %cxx %s -o %t && %throws --folded=time -o %t.folded %t
// RUN: awk '$NF >= 19000000 { sub(/.*;/, ""); print $1 }' %t.folded | sort | xargs | grep -x 'char int'
#include <time.h>
#include <unistd.h>

struct Sleeper {
  ~Sleeper() {
    usleep(20000);
  }
};

struct Worker {
  ~Worker() {
    for (const clock_t start = clock(); clock() - start < 20000;)
      continue;
  }
};

template <class Cleanup, class Error> void fail() {
  Cleanup cleanup;
  throw Error();
}

template <class Cleanup, class Error> void attempt() {
  try {
    fail<Cleanup, Error>();
  } catch (Error) {
  }
}

int main() {
  attempt<Sleeper, char>();
  attempt<Worker, int>();
}
