// Ends a throw in the way that its argument names. All but "ok" terminate.
#include <pthread.h>

#include <stdexcept>
#include <string>
#include <thread>

#define APART __attribute__((noinline))
#ifndef ONLY_INT // C++17 has no such specifications.
#define ONLY_INT
#endif

static volatile int sink = 1;
extern "C" void without_table(void (*callee)());

APART void culprit() {
  if (sink != 0)
    throw std::runtime_error("why");
}

struct Guard {
  std::string text = std::string(sink + 40, 'x');
  APART ~Guard() {
    sink = text[0];
  }
};

APART void promised() noexcept {
  culprit();
  sink = 2;
}

APART void promised_with_cleanup() noexcept {
  Guard guard;
  std::string more(sink + 50, 'y');
  culprit();
  sink = more[0];
}

APART void promised_with_try() noexcept {
  try {
    Guard guard;
    culprit();
  } catch (int) {
    sink = 3;
  } catch (const std::logic_error &) {
    sink = 4;
  } catch (char) { // Enough for a jump table.
    sink = 11;
  } catch (long) {
    sink = 12;
  } catch (short) {
    sink = 13;
  } catch (float) {
    sink = 14;
  }
}

APART void promised_and_kept() noexcept {
  try {
    Guard guard;
    culprit();
  } catch (int) {
    sink = 5;
  } catch (const std::runtime_error &) {
    sink = 6;
  }
}

APART void promised_catch_all() noexcept {
  try {
    culprit();
  } catch (...) {
  }
}

// The destructor has a call to std::terminate, which is not made.
APART void with_idle_thread() {
  std::thread idle;
  asm volatile("" : : "r"(&idle) : "memory");
  culprit();
}

APART void with_joinable_thread() {
  std::thread running([] {});
  culprit();
  running.join();
}

struct Closer {
  APART ~Closer() {
    culprit();
    sink = 7;
  }
};

struct Loud {
  APART ~Loud() noexcept(false) {
    culprit();
    sink = 8;
  }
};

APART void unwinds_loudly() {
  Loud loud;
  if (sink != 0)
    throw 1;
}

APART void specified() ONLY_INT {
  culprit();
  sink = 9;
}

APART void leaves_thread() {
  if (sink != 0)
    pthread_exit(nullptr);
  culprit();
}

APART void promised_to_stay() noexcept {
  leaves_thread();
  sink = 10;
}

int main(int, char **argv) {
  const std::string way = argv[1];
  if (way == "unhandled")
    culprit();
  if (way == "handler") {
    try {
      culprit();
    } catch (...) {
      std::terminate();
    }
  }
  if (way == "forced")
    promised_to_stay();
  try {
    if (way == "noexcept")
      promised();
    if (way == "cleanup")
      promised_with_cleanup();
    if (way == "try")
      promised_with_try();
    if (way == "destructor")
      Closer();
    if (way == "unwinding")
      unwinds_loudly();
    if (way == "joinable")
      with_joinable_thread();
    if (way == "specification")
      specified();
    if (way == "tableless")
      without_table(culprit);
    if (way == "ok") {
      promised_and_kept();
      promised_catch_all();
      with_idle_thread();
    }
  } catch (...) {
  }
}
