// Nested and rethrown exceptions, and the frames that compilers make around them.
//
// RUN: %each_toolchain

#include <alloca.h>
#include <exception>
#include <stdlib.h>

#include "Inputs/rounds.h"
#include "noisy.h"

#define NOINLINE __attribute__((noinline))

static volatile long unknown = 1;

NOINLINE static void fail(int value) {
  Noisy local{"thrower"};
  if (unknown)
    throw value;
}

NOINLINE static void catch_another_type() {
  Noisy local{"middle"};
  try {
    fail(1);
  } catch (const char *) {
    puts("wrong handler");
  }
}

// CHECK:      ~thrower
// CHECK-NEXT: ~middle
// CHECK-NEXT: rethrowing 1
// CHECK-NEXT: ~handler
// CHECK-NEXT: caught 1
static void rethrow() {
  try {
    try {
      catch_another_type();
    } catch (int value) {
      Noisy local{"handler"};
      printf("rethrowing %d\n", value);
      throw;
    }
  } catch (int value) {
    printf("caught %d\n", value);
  }
}

struct ThrowsWhileUnwinding {
  ~ThrowsWhileUnwinding() {
    try {
      fail(3);
    } catch (int value) {
      printf("caught %d with %d in flight\n", value, std::uncaught_exceptions());
    }
  }
};

// CHECK-NEXT: ~thrower
// CHECK-NEXT: ~thrower
// CHECK-NEXT: caught 3 with 1 in flight
// CHECK-NEXT: caught 2
static void two_in_flight() {
  try {
    ThrowsWhileUnwinding local;
    fail(2);
  } catch (int value) {
    printf("caught %d\n", value);
  }
}

// CHECK-NEXT: ~thrower
// CHECK-NEXT: 4 was nested
static void nest() {
  try {
    try {
      fail(4);
    } catch (...) {
      std::throw_with_nested(std::exception());
    }
  } catch (const std::exception &outer) {
    try {
      std::rethrow_if_nested(outer);
    } catch (int value) {
      printf("%d was nested\n", value);
    }
  }
}

// GCC describes this frame with DWARF expressions.
NOINLINE static void realigned_frame() {
  alignas(128) volatile char aligned[128] = {};
  auto *dynamic = static_cast<volatile char *>(alloca(static_cast<size_t>(unknown) * 100));
  dynamic[0] = aligned[0];
  asm volatile("xor %%r12d, %%r12d; xor %%r13d, %%r13d; xor %%r14d, %%r14d; xor %%r15d, %%r15d" ::
                   : "r12", "r13", "r14", "r15");
  fail(5);
  dynamic[1] = aligned[1];
}

// CHECK-NEXT: ~thrower
// CHECK-NEXT: kept 11 12 13 14 15 16
NOINLINE static void keep_registers() {
  const long a = unknown + 10, b = unknown + 11, c = unknown + 12;
  const long d = unknown + 13, e = unknown + 14, f = unknown + 15;
  try {
    realigned_frame();
  } catch (int) {
    printf("kept %ld %ld %ld %ld %ld %ld\n", a, b, c, d, e, f);
  }
}

// CHECK-NEXT: 6 came through qsort
static void through_libc() {
  int numbers[] = {2, 1};
  try {
    qsort(numbers, 2, sizeof(int), [](const void *, const void *) -> int { throw 6; });
  } catch (int value) {
    printf("%d came through qsort\n", value);
  }
}

struct Counted {
  int &destroyed;
  ~Counted() {
    destroyed++;
  }
};

NOINLINE static void descend(int depth, int &destroyed) {
  Counted local{destroyed};
  if (depth == 1)
    throw 7;
  descend(depth - 1, destroyed);
}

// CHECK-NEXT: 3000 destructors ran
static void deep() {
  int destroyed = 0;
  for (int round = 0; round < 3; round++) {
    try {
      descend(1000, destroyed);
    } catch (int) {
    }
  }
  printf("%d destructors ran\n", destroyed);
}

static void scenario() {
  rethrow();
  two_in_flight();
  nest();
  keep_registers();
  through_libc();
  deep();
}

int main() {
  in_rounds(scenario);
}
