// A name is right or absent, never torn, while its function is removed and its record is reused:
// for another thread, and for a signal handler that interrupts the writer.
// RUN: %cc -O2 -pthread %include %s %link -o %t && %t | FileCheck %s
#include "Inputs/generated.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>

enum { COUNT = 26, SIZE = 16, NAME_LENGTH = 300, ENOUGH = 2000 };
static uint8_t code[COUNT][SIZE];
static atomic_bool is_over;
static atomic_long found_by_thread, found_by_handler;

/* Each function's name repeats its own letter. */
static long count_names(void) {
  long found = 0;
  for (int i = 0; i < COUNT; i++) {
    char name[NAME_LENGTH + 2];
    const void *start;
    if (uncoil_jit_name(&code[i][3], name, sizeof name, &start) != UNCOIL_OK) {
      REQUIRE(name[0] == '\0');
      continue;
    }
    const char letter[] = {(char)('a' + i), '\0'};
    REQUIRE(start == code[i] && strspn(name, letter) == NAME_LENGTH && name[NAME_LENGTH] == '\0');
    found++;
  }
  return found;
}

static void on_timer(int number) {
  (void)number;
  found_by_handler += count_names();
}

static void *read_names(void *unused) {
  while (!is_over)
    found_by_thread += count_names();
  return unused;
}

static void churn(unsigned seed) {
  uint32_t order[COUNT];
  for (uint32_t i = 0; i < COUNT; i++)
    order[i] = i;
  shuffle(order, COUNT, seed);
  for (int i = 0; i < COUNT; i++) {
    char name[NAME_LENGTH + 1] = "";
    memset(name, 'a' + (int)order[i], NAME_LENGTH);
    REQUIRE_OK(uncoil_jit_commit(uncoil_jit_begin(name), code[order[i]], SIZE));
  }
  for (int i = 0; i < COUNT; i++)
    REQUIRE_OK(uncoil_jit_remove(code[i]));
}

int main(void) {
  char cut[4];
  add_relay(code[0], "abcdef", 8);
  REQUIRE_OK(uncoil_jit_name(code[0], cut, sizeof cut, NULL));
  puts(cut); // CHECK: abc{{$}}
  REQUIRE_OK(uncoil_jit_remove(code[0]));

  pthread_t reader;
  REQUIRE(pthread_create(&reader, NULL, read_names, NULL) == 0);
  signal(SIGALRM, on_timer);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
  for (unsigned round = 0; round < 10000 || found_by_thread < ENOUGH || found_by_handler < ENOUGH;
       round++)
    churn(round);
  is_over = true;
  pthread_join(reader, NULL);
  puts("no torn name"); // CHECK-NEXT: no torn name
  return 0;
}
