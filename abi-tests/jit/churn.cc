// Functions come and go without cooling the cache for the rest, and without holding up threads that
// throw. Code that is replaced in place is never unwound by the old rules.
// RUN: %cxx -O2 -pthread %include %s %link -o %t
// RUN: %unwound %t | FileCheck %s
#include "Inputs/tables.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STABLE = 50, CHURNED = 2000, THREADS = 3 };
static uint8_t *code;

// The stable functions lie among the others.
static uint8_t *stable(int i) {
  return code + (2 * i * (CHURNED / STABLE)) * RELAY_STRIDE;
}

static uint8_t *churned(int i) {
  return code + (2 * i + 1) * RELAY_STRIDE;
}

static uint8_t frame_for(int i) {
  return 8 + 16 * (i % 7);
}

__attribute__((noinline)) static void throw_through_stable() {
  for (int i = 0; i < STABLE; i++)
    REQUIRE(throws_through((relay)stable(i)));
}

static void churn() {
  static Section<1> sections[CHURNED];
  for (int i = 0; i < CHURNED; i += 2) {
    add_relay(churned(i), "churned", frame_for(i));
    sections[i].generate(churned(i + 1));
    __register_frame(&sections[i]);
  }
  for (int i = 0; i < CHURNED; i += 2) {
    REQUIRE_OK(uncoil_jit_remove(churned(i)));
    __deregister_frame(&sections[i]);
  }
}

static uint64_t misses_in_stable() {
  const uint64_t before = uncoil_count(UNCOIL_COUNT_CACHE_MISSES);
  throw_through_stable();
  return uncoil_count(UNCOIL_COUNT_CACHE_MISSES) - before;
}

// The cache starts small, and may take a few rounds to make room for all.
static void count_misses() {
  for (int round = 0; round < 42; round++) {
    if (round >= 40)
      churn();
    const uint64_t misses = misses_in_stable();
    if (round == 0 || round >= 40)
      printf("%lu misses\n", misses);
  }
}

static void *replace_and_throw(void *own_code) {
  for (int i = 0; i < 5000; i++) {
    REQUIRE(throws_through(add_relay((uint8_t *)own_code, "replaced", frame_for(i))));
    REQUIRE_OK(uncoil_jit_remove(own_code));
    REQUIRE(throws_through((relay)stable(i % STABLE)));
  }
  return nullptr;
}

// The child may be born while another thread is registering.
static void fork_and_register() {
  const pid_t child = fork();
  if (child == 0) {
    throw_through_stable();
    _exit(throws_through(add_relay(map_code(4096), "in child", 8)) ? 0 : 1);
  }
  int status;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void throw_on_another_thread() {
  const auto body = [](void *) -> void * {
    REQUIRE(throws_through((relay)churned(0))); // Not cached, so it searches the registry.
    throw_through_stable();
    return nullptr;
  };
  pthread_t thread;
  REQUIRE(pthread_create(&thread, nullptr, body, nullptr) == 0);
  pthread_join(thread, nullptr);
  puts("threw while a writer was stopped");
}

// A provider's name is copied under the writers' lock, so a fault on it stops a writer there.
static void stop_a_writer() {
  static char *name = strcpy((char *)map_code(4096), "being added");
  REQUIRE(mprotect(name, 4096, PROT_NONE) == 0);
  signal(SIGSEGV, [](int) {
    signal(SIGSEGV, SIG_DFL);
    throw_on_another_thread();
    mprotect(name, 4096, PROT_READ);
  });
  const uncoil_provider provider = {sizeof provider, nullptr,
                                    [](void *, auto *, auto *) { return UNCOIL_END_OF_STACK; },
                                    nullptr};
  REQUIRE_OK(uncoil_jit_add_provider(churned(1), 1, name, &provider));
}

int main() {
  code = map_code(2 * CHURNED * RELAY_STRIDE);
  for (int i = 0; i < STABLE; i++)
    add_relay(stable(i), "stable", frame_for(i));
  count_misses();
  // CHECK:      {{^[1-9][0-9]+}} misses
  // CHECK-NEXT: {{^}}0 misses
  // CHECK-NEXT: {{^}}0 misses

  pthread_t threads[THREADS];
  for (pthread_t &thread : threads)
    REQUIRE(pthread_create(&thread, nullptr, replace_and_throw, map_code(4096)) == 0);
  for (int i = 0; i < 20; i++) {
    churn();
    fork_and_register();
  }
  for (pthread_t thread : threads)
    pthread_join(thread, nullptr);

  add_relay(churned(0), "cold", 8);
  stop_a_writer();
  // CHECK-NEXT: threw while a writer was stopped
}
