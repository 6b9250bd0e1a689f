// The anonymous memory, in KiB, that throwing leaves behind.
#include <pthread.h>

#include <thread>

#include "request.h"
#include "resident.h"

static void serve_until_warm() {
  for (int i = 0; i < 10; i++)
    serve<>();
}

static double after_requests() {
  const double before = anonymous_kib();
  serve_until_warm();
  return anonymous_kib() - before;
}

// Stack pages count too. The threads have used malloc before, so its arenas do not.
static double for_each_live_thread() {
  constexpr unsigned kThreads = 200;
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, kThreads + 1);
  const auto meet = [&] { pthread_barrier_wait(&barrier); };
  const auto measure_between_meetings = [&] {
    meet();
    const double kib = anonymous_kib();
    meet();
    return kib;
  };
  serve_until_warm();
  std::vector<std::thread> threads(kThreads);
  for (std::thread &thread : threads)
    thread = std::thread([&] {
      check_complaint(RowLocked());
      meet(), meet();
      serve_until_warm();
      meet(), meet();
    });
  const double before = measure_between_meetings(), after = measure_between_meetings();
  for (std::thread &thread : threads)
    thread.join();
  return (after - before) / kThreads;
}

// Stacks of many sizes, so that the threads do not all live at one address.
static double after_threads_have_ended() {
  const auto run_thread = [](size_t stack_kib) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_kib << 10);
    pthread_t thread;
    const auto work = [](void *) -> void * { return serve_until_warm(), nullptr; };
    require(pthread_create(&thread, &attributes, work, nullptr) == 0, "a new thread");
    pthread_join(thread, nullptr);
  };
  constexpr size_t kTooLargeToKeepKib = 64 << 10; // glibc keeps up to 40 MiB of ended stacks.
  run_thread(kTooLargeToKeepKib);
  const double before = anonymous_kib();
  for (size_t i = 1; i <= 1000; i++)
    run_thread(kTooLargeToKeepKib + 64 * i);
  return anonymous_kib() - before;
}

static const Workload workloads[] = {
    {"memory/request", after_requests},
    {"memory/thread", for_each_live_thread},
    {"memory/ended-threads", after_threads_have_ended},
};
