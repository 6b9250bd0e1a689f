// With more stacks than there is room for, the total stays exact and the report says what was left
// out. A program that scribbles on the recording cannot crash the command.
//
// RUN: %cxx -O1 %s -o %t
// RUN: %throws --json -o %t.json %t 24000 && %sites %t.json | FileCheck %s --check-prefix=CUT
// CUT:      24000 int, thrown branch
// CUT-NEXT: total 24000
// CUT:      problem: throws that are counted at their sites, but whose outer frames did not fit
//
// RUN: %throws --json -o %t.json %t 300 fill && %sites %t.json | FileCheck %s --check-prefix=FULL
// FULL: total 600
// FULL: problem: the recording is full; {{.*}} at no site: 300
//
// RUN: for seed in 1 2 3 4 5; do %throws --stacks %t 300 $seed 2>&1 | grep -q ^Total: || exit; done
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>

static volatile int sink;

// Each number takes its own path.
__attribute__((noinline)) void branch(unsigned path, int depth) {
  if (depth == 0 && sink >= 0)
    throw 1;
  if (path % 2 == 0) {
    branch(path / 2, depth - 1);
    sink = 1;
  } else {
    asm volatile("nop");
    branch(path / 2, depth - 1);
    sink = 2;
  }
}

__attribute__((noinline)) static void throw_along(unsigned first, unsigned count) {
  for (unsigned path = first; path < first + count; path++) {
    try {
      branch(path, 200);
    } catch (int) {
    }
  }
}

int main(int, char **argv) {
  enum { USED_UNITS = 32, UNIT_WORDS = 4, ALL_UNITS = 1 << 22, HEAP_START = 65560 };
  const unsigned count = atoi(argv[1]);
  throw_along(0, count);
  if (argv[2] == nullptr)
    return 0;
  const int id = atoi(strchr(getenv("UNCOIL_THROWS"), ':') + 1);
  auto *words = static_cast<uint32_t *>(shmat(id, nullptr, 0));
  if (strcmp(argv[2], "fill") == 0) {
    words[USED_UNITS] = ALL_UNITS;
    throw_along(count, count);
    return 0;
  }
  srand(atoi(argv[2]));
  const uint32_t units = words[USED_UNITS];
  for (int i = 0; i < 20000; i++)
    words[HEAP_START * UNIT_WORDS + rand() % ((units - HEAP_START) * UNIT_WORDS)] =
        i % 2 == 0 ? rand() : rand() % units;
}
