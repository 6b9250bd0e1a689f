// Whatever a destructor does to the throw that runs it, the throw ends as it does under libgcc_s:
// the first time, and once every site and answer is remembered.
//
// RUN: %cxx -O0 -pthread %include %s -o %t && %t | FileCheck %s && %preloaded %t | FileCheck %s
// CHECK:      rethrows the same object: inner second, cleanup, outer second
// CHECK-NEXT: throws through the same sites: cleanup, outer first, cleanup, outer first
// CHECK-NEXT: leaves by longjmp: left
// CHECK-NEXT: goes on in another thread: moved, cleanup, outer first
// CHECK-NEXT: returns to another handler: cleanup, first handler
// CHECK-NEXT: returns to a cleanup: cleanup, first handler
// CHECK-NEXT: returns to a bare call: cleanup, first handler

#include <pthread.h>
#include <ucontext.h>

#include <csetjmp>
#include <cstdio>
#include <string>

#include "require.h"

struct First {
  const char *name = "first";
};
struct Second {
  const char *name = "second";
};
struct Both : First, Second {};

static std::string events;
static void (*in_destructor)();

static void note(const std::string &event) {
  events += (events.empty() ? "" : ", ") + event;
}

struct Guard {
  ~Guard() {
    void (*const action)() = in_destructor;
    in_destructor = nullptr;
    if (action != nullptr)
      action();
    note("cleanup");
  }
};

static void throws() {
  const Guard guard;
  throw Both();
}

static void catches() {
  try {
    throws();
  } catch (const First &first) {
    note(std::string("outer ") + first.name);
  }
}

// The inner throw overwrites all that phase 1 left in the exception, its target too.
static void rethrow_same_object() {
  in_destructor = [] {
    try {
      throw;
    } catch (const Second &second) {
      note(std::string("inner ") + second.name);
    }
  };
  try {
    try {
      throw Both();
    } catch (...) {
      const Guard guard;
      throw;
    }
  } catch (const Second &second) {
    note(std::string("outer ") + second.name);
  }
}

static void throw_through_same_sites() {
  in_destructor = catches;
  catches();
}

static void leave_by_longjmp() {
  static std::jmp_buf outside;
  in_destructor = [] { std::longjmp(outside, 1); };
  if (setjmp(outside) == 0)
    catches();
  note("left");
}

static void go_on_in_another_thread() {
  static ucontext_t fiber, host;
  static char stack[1 << 16];
  REQUIRE(getcontext(&fiber) == 0);
  fiber.uc_stack = {stack, 0, sizeof stack};
  fiber.uc_link = &host;
  makecontext(&fiber, catches, 0);
  in_destructor = [] { swapcontext(&fiber, &host); };
  swapcontext(&host, &fiber);
  note("moved");
  pthread_t thread;
  const auto resume = [](void *) -> void * { return swapcontext(&host, &fiber), nullptr; };
  REQUIRE(pthread_create(&thread, nullptr, resume, nullptr) == 0);
  REQUIRE(pthread_join(thread, nullptr) == 0);
}

enum Call { FIRST_HANDLER, OTHER_HANDLER, CLEANUP, BARE, CALL_COUNT };
static void *return_addresses[CALL_COUNT], **return_slot;

static void throw_from(Call call) {
  return_slot = static_cast<void **>(__builtin_frame_address(0)) + 1;
  return_addresses[call] = *return_slot;
  throws();
}

static void make_call(Call call) {
  try {
    if (call == FIRST_HANDLER)
      throw_from(call);
  } catch (const Both &) {
    note("first handler");
  }
  try {
    if (call == OTHER_HANDLER)
      throw_from(call);
  } catch (const Both &) {
    note("other handler");
  }
  if (call == CLEANUP) {
    const Guard guard;
    throw_from(call);
  }
  if (call == BARE)
    throw_from(call);
}

// The personality goes to the pad that it chose in phase 1, wherever the frame says it is by then.
template <Call OTHER> static void return_to() {
  try {
    make_call(OTHER);
  } catch (...) {
  }
  events.clear();
  in_destructor = [] { *return_slot = return_addresses[OTHER]; };
  make_call(FIRST_HANDLER);
}

static void run(const char *name, void (*play)()) {
  std::printf("%s:", name);
  std::string last;
  for (int round = 0; round < 5; round++) {
    events.clear();
    play();
    if (events != last)
      std::printf("%s %s", round == 0 ? "" : "; then", events.c_str());
    last = events;
  }
  std::putchar('\n');
  std::fflush(stdout);
}

int main() {
  run("rethrows the same object", rethrow_same_object);
  run("throws through the same sites", throw_through_same_sites);
  run("leaves by longjmp", leave_by_longjmp);
  run("goes on in another thread", go_on_in_another_thread);
  run("returns to another handler", return_to<OTHER_HANDLER>);
  run("returns to a cleanup", return_to<CLEANUP>);
  run("returns to a bare call", return_to<BARE>);
}
