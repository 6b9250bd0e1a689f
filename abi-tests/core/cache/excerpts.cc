// A stock personality is shown an excerpt of the LSDA, and chooses from it as from the whole.
//
// RUN: %cxx -O1 -std=c++14 -w %s -o %t && %preloaded %t | FileCheck %s --check-prefixes=CHECK,ON
// RUN: %preloaded UNCOIL_CACHE=off %t | FileCheck %s --check-prefixes=CHECK,OFF
// RUN: %t | FileCheck %s --check-prefixes=CHECK,OFF
//
// Types are absolute pointers in a program that is not PIE, and indirect ones elsewhere.
// RUN: %cxx -O1 -std=c++14 -w -fno-pie -no-pie %s -o %t.fixed
// RUN: %preloaded %t.fixed | FileCheck %s --check-prefixes=CHECK,ON
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <exception>
#include <pthread.h>
#include <unwind.h>

// What the innermost of our frames was shown.
static const char *shown;

static bool is_in_program(void *address) {
  Dl_info holder, program;
  dladdr(&shown, &program);
  return dladdr(address, &holder) != 0 && holder.dli_fbase == program.dli_fbase;
}

extern "C" void *_Unwind_GetLanguageSpecificData(_Unwind_Context *context) {
  void *lsda = reinterpret_cast<void *(*)(_Unwind_Context *)>(dlsym(RTLD_NEXT, __func__))(context);
  void *function = reinterpret_cast<void *>(_Unwind_GetRegionStart(context));
  if (shown == nullptr && lsda != nullptr && is_in_program(function))
    shown = is_in_program(lsda) ? "whole" : "excerpt";
  return lsda;
}

struct Base {};
struct Derived : Base {};
template <int N> struct Error {};

static void (*volatile idle)() = [] {};
static void (*volatile act)();

struct Guard {
  ~Guard() {
    std::printf("cleanup, ");
  }
};

// The first site in each function is never the one that throws.
#define EARLIER_SITE                                                                               \
  try {                                                                                            \
    idle();                                                                                        \
  } catch (char) {                                                                                 \
    std::abort();                                                                                  \
  }
#define CATCH(n)                                                                                   \
  catch (Error<(n)>) {                                                                             \
    std::printf("error %d, ", n);                                                                  \
  }
#define CATCH_4(n) CATCH(n) CATCH((n) + 1) CATCH((n) + 2) CATCH((n) + 3)
#define CATCH_16(n) CATCH_4(n) CATCH_4((n) + 4) CATCH_4((n) + 8) CATCH_4((n) + 12)

static void nested() {
  EARLIER_SITE
  try {
    try {
      const Guard guard;
      act();
    }
    CATCH(1) catch (const Base &) {
      std::printf("base, ");
    }
  }
  CATCH(2) catch (...) {
    std::printf("anything, ");
  }
}

static void passes_on() {
  EARLIER_SITE
  const Guard guard;
  try {
    act();
  }
  CATCH(1)
}

static void many_handlers() {
  EARLIER_SITE
  try {
    act();
  }
  CATCH_16(0)
}

// A type has one number throughout its function.
static void many_types() {
  try {
    idle();
  }
  CATCH_16(0) CATCH_16(16) CATCH_16(32) CATCH_16(48) CATCH_4(64) try { act(); }
  CATCH(0) CATCH(67)
}

#if __cplusplus < 201703L
static void specified() throw(Error<1>) {
  EARLIER_SITE
  act();
}

static void violates_specification() {
  std::set_unexpected([] {
    std::printf("unexpected, ");
    throw Error<1>();
  });
  try {
    specified();
  } catch (Error<1>) {
  }
}
#else // For the linter.
void violates_specification();
#endif

template <class Type> static void throws() {
  throw Type();
}

static void throws_foreign() {
  static _Unwind_Exception foreign;
  foreign.exception_class = 1;
  _Unwind_RaiseException(&foreign);
}

static void traces() {
  _Unwind_Backtrace(
      [](_Unwind_Context *context, void *) {
        _Unwind_GetLanguageSpecificData(context);
        return _URC_NO_REASON;
      },
      nullptr);
}

static void *catch_the_rest(void *function) {
  try {
    reinterpret_cast<void (*)()>(function)();
  } catch (Error<3>) {
    std::printf("outside, ");
  }
  return nullptr;
}

// Twice, since the second time the row comes from the cache.
static void run(const char *name, void (*function)(), void (*action)()) {
  act = action;
  std::printf("%s:", name);
  for (int i = 0; i < 2; i++) {
    shown = nullptr;
    std::printf(" ");
    pthread_t thread;
    pthread_create(&thread, nullptr, catch_the_rest, reinterpret_cast<void *>(function));
    pthread_join(thread, nullptr);
    std::printf("%s;", shown);
  }
  std::printf("\n");
}

int main() {
  // ON:  first: cleanup, error 1, [[TABLE:excerpt]]; cleanup, error 1, excerpt;
  // OFF: first: cleanup, error 1, [[TABLE:whole]]; cleanup, error 1, whole;
  run("first", nested, throws<Error<1>>);
  // CHECK-NEXT: derived: cleanup, base, [[TABLE]]; cleanup, base, [[TABLE]];
  run("derived", nested, throws<Derived>);
  // CHECK-NEXT: outer: cleanup, error 2, [[TABLE]]; cleanup, error 2, [[TABLE]];
  run("outer", nested, throws<Error<2>>);
  // CHECK-NEXT: other: cleanup, anything, [[TABLE]]; cleanup, anything, [[TABLE]];
  run("other", nested, throws<int>);
  // CHECK-NEXT: foreign: cleanup, anything, [[TABLE]]; cleanup, anything, [[TABLE]];
  run("foreign", nested, throws_foreign);
  // CHECK-NEXT: exit: cleanup, [[TABLE]]; cleanup, [[TABLE]];
  run("exit", passes_on, [] { pthread_exit(nullptr); });
  // CHECK-NEXT: unmatched: cleanup, outside, [[TABLE]]; cleanup, outside, [[TABLE]];
  run("unmatched", passes_on, throws<Error<3>>);

  // CHECK-NEXT: backtrace: cleanup, whole; cleanup, whole;
  run("backtrace", nested, traces);
  // CHECK-NEXT: many handlers: error 15, whole; error 15, whole;
  run("many handlers", many_handlers, throws<Error<15>>);
  // CHECK-NEXT: many types: error 67, whole; error 67, whole;
  run("many types", many_types, throws<Error<67>>);
  // CHECK-NEXT: specified: unexpected, whole; unexpected, whole;
  run("specified", violates_specification, throws<int>);
}
