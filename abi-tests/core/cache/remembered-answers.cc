// From its third throw on, a stock personality is not asked what it has answered before, unless the
// answer could change. It is seen being asked by the LSDA that it fetches.
//
// RUN: %cxx -O1 -std=c++14 -w %s -o %t && %preloaded %t | FileCheck %s -DKNOWN=remembered
// RUN: %preloaded UNCOIL_CACHE=off %t | FileCheck %s -DKNOWN=asked
// RUN: %t | FileCheck %s -DKNOWN=asked
//
// Types are absolute pointers in a program that is not PIE, and indirect ones elsewhere.
// RUN: %cxx -O1 -std=c++14 -w -fno-pie -no-pie %s -o %t.fixed
// RUN: %preloaded %t.fixed | FileCheck %s -DKNOWN=remembered
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cxxabi.h>
#include <dlfcn.h>
#include <exception>
#include <pthread.h>
#include <string>
#include <typeinfo>
#include <unwind.h>
#include <utility>

static bool asked;
static std::string events;

static void note(const char *event) {
  events += event;
  events += ", ";
}

extern "C" void *_Unwind_GetLanguageSpecificData(_Unwind_Context *context) {
  asked = true;
  return reinterpret_cast<void *(*)(_Unwind_Context *)>(dlsym(RTLD_NEXT, __func__))(context);
}

struct First {
  virtual ~First() = default;
  const char *name = "first";
};
struct Base {
  const char *name = "base";
};
struct Derived : First, Base {};
struct Left : virtual Base {};
struct Right : First, virtual Base {};
struct Diamond : Right, Left {};
struct Hidden : private Base {};
template <int N> struct Error {};

static void (*volatile act)();

struct Guard {
  ~Guard() {
    note("cleanup");
  }
};

static void nested() {
  try {
    try {
      const Guard guard;
      act();
    } catch (Error<1>) {
      note("error 1");
    } catch (const Base &base) {
      note(base.name);
    } catch (const Base *base) {
      note(base != nullptr ? base->name : "null");
    }
  } catch (Error<2>) {
    note("error 2");
  } catch (...) {
    note("anything");
  }
}

static void passes_on() {
  const Guard guard;
  try {
    act();
  } catch (Error<1>) {
    note("error 1");
  }
}

#if __cplusplus < 201703L
static void specified() throw(Error<3>) {
  act();
}
#else // For the linter.
void specified();
#endif

template <class Type> static void throws() {
  throw Type();
}

static void throws_pointer() {
  static Derived derived;
  throw &derived;
}

static void throws_foreign() {
  static _Unwind_Exception foreign;
  foreign.exception_class = 1;
  _Unwind_RaiseException(&foreign);
}

// As a JIT or a language binding makes types: in memory that it can use again for another.
static void throws_made_up_type() {
  alignas(8) static char type[64];
  std::memcpy(type, static_cast<const void *>(&typeid(Error<1>)), sizeof(std::type_info));
  abi::__cxa_throw(abi::__cxa_allocate_exception(1), reinterpret_cast<std::type_info *>(type),
                   nullptr);
}

static void *catch_the_rest(void *function) {
  try {
    reinterpret_cast<void (*)()>(function)();
  } catch (Error<3>) {
    note("outside");
  }
  return nullptr;
}

static void run(const char *name, void (*function)(), void (*action)()) {
  act = action;
  std::string first;
  for (int i = 0; i < 4; i++) {
    asked = false;
    events.clear();
    pthread_t thread;
    pthread_create(&thread, nullptr, catch_the_rest, reinterpret_cast<void *>(function));
    pthread_join(thread, nullptr);
    if (i == 0)
      first = events;
    if (events != first)
      std::abort();
  }
  std::printf("%s: %s%s\n", name, events.c_str(), asked ? "asked" : "remembered");
}

// More pairs of site and type than can be told apart by their first sighting.
constexpr int kSites = 48, kTypes = 48;

template <int N> static void catches_anything() {
  try {
    act();
  } catch (...) {
    note(N % 2 != 0 ? "odd" : "even");
  }
}

template <int... N> static void run_many(std::integer_sequence<int, N...>) {
  void (*const sites[])() = {catches_anything<N>...};
  void (*const actions[])() = {throws<Error<100 + N>>...};
  int asks = 0;
  for (int round = 0; round < 3; round++) {
    asks = 0;
    for (int pair = 0; pair < kSites * kTypes; pair++) {
      asked = false;
      act = actions[pair / kSites];
      sites[pair % kSites]();
      asks += asked;
    }
  }
  // A few pairs may lose their place in the index, depending on where the program was loaded.
  std::printf("many pairs: %s\n", asks > kSites * kTypes / 100 ? "asked" : "remembered");
}

#define TIMES_4(code) code code code code
#define TIMES_1024(code) TIMES_4(TIMES_4(TIMES_4(TIMES_4(TIMES_4(code)))))
#define CALL_WITH_CLEANUP                                                                          \
  {                                                                                                \
    struct Local {                                                                                 \
      ~Local() {                                                                                   \
        unwound = unwound + 1;                                                                     \
      }                                                                                            \
    } local;                                                                                       \
    act();                                                                                         \
  }
static volatile int unwound;

static void has_long_table() {
  try {
    TIMES_1024(CALL_WITH_CLEANUP)
  } catch (const Error<1> &) {
    note("error 1");
  }
}

int main() {
  // CHECK: first clause: cleanup, error 1, [[KNOWN]]
  run("first clause", nested, throws<Error<1>>);
  // CHECK-NEXT: second base: cleanup, base, [[KNOWN]]
  run("second base", nested, throws<Derived>);
  // CHECK-NEXT: virtual base: cleanup, base, [[KNOWN]]
  run("virtual base", nested, throws<Diamond>);
  // CHECK-NEXT: private base: cleanup, anything, [[KNOWN]]
  run("private base", nested, throws<Hidden>);
  // CHECK-NEXT: outer: cleanup, error 2, [[KNOWN]]
  run("outer", nested, throws<Error<2>>);
  // CHECK-NEXT: fundamental: cleanup, anything, [[KNOWN]]
  run("fundamental", nested, throws<int>);
  // CHECK-NEXT: unmatched: cleanup, outside, [[KNOWN]]
  run("unmatched", passes_on, throws<Error<3>>);
  // CHECK-NEXT: dependent: cleanup, base, [[KNOWN]]
  run("dependent", nested, [] {
    static const std::exception_ptr stored = std::make_exception_ptr(Diamond());
    std::rethrow_exception(stored);
  });

  // CHECK-NEXT: pointer: cleanup, base, asked
  run("pointer", nested, throws_pointer);
  // CHECK-NEXT: null pointer: cleanup, null, asked
  run("null pointer", nested, throws<Derived *>);
  // CHECK-NEXT: nullptr: cleanup, null, asked
  run("nullptr", nested, throws<decltype(nullptr)>);
  // CHECK-NEXT: made up: cleanup, error 1, asked
  run("made up", nested, throws_made_up_type);
  // CHECK-NEXT: foreign: cleanup, anything, asked
  run("foreign", nested, throws_foreign);
  // CHECK-NEXT: exit: cleanup, asked
  run("exit", passes_on, [] { pthread_exit(nullptr); });
  // CHECK-NEXT: specified: outside, asked
  run("specified", specified, throws<Error<3>>);

  // Where asking takes long, the first throw is enough to learn from.
  // CHECK-NEXT: long table: error 1, [[KNOWN]]
  act = throws<Error<1>>;
  has_long_table();
  events.clear();
  asked = false;
  has_long_table();
  std::printf("long table: %s%s\n", events.c_str(), asked ? "asked" : "remembered");

  // CHECK-NEXT: many pairs: [[KNOWN]]
  run_many(std::make_integer_sequence<int, kSites>());
}
