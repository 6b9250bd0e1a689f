// Threads throw, are sampled, swap look-alike plugins and rewrite generated code, all at once. Each
// throw's destructors are counted, and each sample must reach the start of its thread.
// lit's `--param throws=N` sets the length of the run.
//
// RUN: %plugin -Wl,--build-id -DFRAME_BYTES=16 -o %t.0.so && cp %t.0.so %t.4.so
// RUN: %plugin -Wl,--build-id -DFRAME_BYTES=64 -o %t.1.so && cp %t.1.so %t.5.so
// RUN: %plugin -Wl,--build-id=none -DFRAME_BYTES=16 -o %t.2.so && cp %t.2.so %t.6.so
// RUN: %plugin -Wl,--build-id=none -DFRAME_BYTES=64 -o %t.3.so && cp %t.3.so %t.7.so
// RUN: %cxx -O2 %include %s %with_dropin -o %t
// RUN: %t %stress_throws | tee %t.figures | FileCheck %s

// CHECK:      {{[1-9][0-9]+}} throws, {{[1-9][0-9]+}} destructors
// CHECK-NEXT: {{[1-9][0-9]+}} samples
// CHECK-NEXT: {{[1-9][0-9]+}} plugins loaded, {{[1-9][0-9]*}} in a look-alike's place
// CHECK-NEXT: {{[1-9][0-9]+}} functions rewritten
// CHECK-NEXT: resident memory grew by {{-?[0-9]+}} KiB

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <uncoil.h>

#include "Inputs/other-code.h"
#include "sampling.h"

constexpr int kThreads = 4, kThrowsPerPlugin = 128, kThrowsPerFunction = 8, kMostGrowthKiB = 512;

struct Counts {
  long throws, destructors, samples, plugins, look_alikes, functions;
};

static const char *program;
static long rounds;
static Counts counts[kThreads];
static pthread_barrier_t checkpoint;

static thread_local Counts *mine;
static thread_local Generated *function;
static thread_local void *thread_start;
static thread_local int cleanups, depth, thrown;

static void *outermost(const ucontext_t *context) {
  void *addresses[64];
  const int count = context != nullptr ? uncoil_backtrace_from(context, addresses, 64)
                                       : uncoil_backtrace(addresses, 64);
  return addresses[count - 1];
}

static void sample(const ucontext_t *context) {
  REQUIRE(outermost(context) == thread_start && outermost(nullptr) == thread_start);
  mine->samples++;
}

// Destructors must run once each, and innermost first.
__attribute__((noinline)) static void descend(int level) {
  struct Ordered {
    int level;
    __attribute__((noinline)) ~Ordered() { // Inlined, GCC 16 drops its store before resuming.
      REQUIRE(cleanups++ == level);
    }
  } local{level};
  if (level == 0)
    throw thrown;
  descend(level - 1);
}

static void checked_throw(const Plugin &plugin, unsigned *seed) {
  thrown = rand_r(seed);
  depth = thrown % 4;
  cleanups = 0;
  const bool through_plugin = thrown & 4, through_generated = thrown & 8;
  void (*const direct)() = [] { descend(depth); };
  void (*const inner)() =
      through_generated ? +[] { function->call([] { descend(depth); }); } : direct;
  try {
    through_plugin ? plugin.call(inner, &cleanups) : inner();
  } catch (int caught) {
    REQUIRE(caught == thrown && cleanups == depth + 1 + through_plugin);
    mine->throws++;
    mine->destructors += cleanups;
  }
}

static void run_rounds(long count, unsigned *seed) {
  void *last_place = nullptr;
  for (long round = 0; round < count; round++) {
    char path[4096];
    snprintf(path, sizeof path, "%s.%ld.so", program, (mine - counts) * 2 + round % 2);
    const Plugin plugin(path);
    mine->plugins++;
    mine->look_alikes += last_place == reinterpret_cast<void *>(plugin.call);
    last_place = reinterpret_cast<void *>(plugin.call);
    for (int i = 0; i < kThrowsPerPlugin / kThrowsPerFunction; i++) {
      function->define(rand_r(seed) % 7);
      for (int j = 0; j < kThrowsPerFunction; j++)
        checked_throw(plugin, seed);
      function->forget();
      mine->functions++;
    }
  }
}

static void *work(void *data) {
  mine = static_cast<Counts *>(data);
  unsigned seed = mine - counts;
  Generated own;
  function = &own;
  thread_start = outermost(nullptr);
  sampling_begin();
  for (int part = 0; part < 2; part++) {
    run_rounds(part == 0 ? rounds / 10 : rounds - rounds / 10, &seed);
    pthread_barrier_wait(&checkpoint);
    pthread_barrier_wait(&checkpoint);
  }
  sampling_end();
  return nullptr;
}

// Measured while the threads wait. Pages of files are left out: the kernel drops them at will.
static long resident_kib_at_checkpoint() {
  pthread_barrier_wait(&checkpoint);
  FILE *file = fopen("/proc/self/smaps_rollup", "r");
  long kib = 0;
  for (char line[256]; fgets(line, sizeof line, file) != nullptr;)
    sscanf(line, "Anonymous: %ld", &kib);
  fclose(file);
  REQUIRE(kib > 0);
  pthread_barrier_wait(&checkpoint);
  return kib;
}

static long total(long Counts::*field) {
  long sum = 0;
  for (const Counts &each : counts)
    sum += each.*field;
  return sum;
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2 && uncoil_is_active());
  program = argv[0];
  rounds = atol(argv[1]) / (kThreads * kThrowsPerPlugin) + 1;
  sampling_install(sample);
  pthread_barrier_init(&checkpoint, nullptr, kThreads + 1);
  pthread_t threads[kThreads];
  for (int i = 0; i < kThreads; i++)
    REQUIRE(pthread_create(&threads[i], nullptr, work, &counts[i]) == 0);
  const long early = resident_kib_at_checkpoint();
  const long growth = resident_kib_at_checkpoint() - early;
  for (pthread_t thread : threads)
    pthread_join(thread, nullptr);

  printf("%ld throws, %ld destructors\n", total(&Counts::throws), total(&Counts::destructors));
  printf("%ld samples\n", total(&Counts::samples));
  printf("%ld plugins loaded, %ld in a look-alike's place\n", total(&Counts::plugins),
         total(&Counts::look_alikes));
  printf("%ld functions rewritten\n", total(&Counts::functions));
  printf("resident memory grew by %ld KiB after the first tenth\n", growth);
  fflush(stdout);
  REQUIRE(total(&Counts::throws) == rounds * kThreads * kThrowsPerPlugin);
  REQUIRE(growth <= kMostGrowthKiB);
}
