// The throw of throw-10-dtors, on several threads at once.
#include <pthread.h>
#include <unistd.h>

#include <atomic>

#include "generated_code.h"

struct Thread {
  pthread_t id;
  double (*measure)();
  double result;

  void start(double (*function)()) {
    measure = function;
    require(pthread_create(&id, nullptr, enter, this) == 0, "a new thread");
  }
  double join() {
    pthread_join(id, nullptr);
    return result;
  }
  static void *enter(void *data) {
    auto *thread = static_cast<Thread *>(data);
    thread->result = on_chosen_stack(thread->measure);
    return nullptr;
  }
};

static pthread_barrier_t all_started;

static double slowest_thread(long count, double (*measure)()) {
  require(count > 0, "--size is missing");
  pthread_barrier_init(&all_started, nullptr, static_cast<unsigned>(count));
  auto *threads = new Thread[static_cast<size_t>(count)];
  for (long i = 0; i < count; i++)
    threads[i].start(measure);
  double slowest = 0;
  for (long i = 0; i < count; i++) {
    const double time = threads[i].join();
    slowest = time > slowest ? time : slowest;
  }
  delete[] threads;
  return slowest;
}

static double throw_on_all_cores() {
  return slowest_thread(sysconf(_SC_NPROCESSORS_ONLN),
                        [] { return time_op(throw_through_chain<10, Guard>, 2000); });
}

// The mean, because the fastest batch would be one that met no other thread; and processor time,
// so that there may be more threads than cores.
static double mean_processor_time() {
  constexpr long kBatch = 100;
  throw_through_chain<10, Guard>();
  pthread_barrier_wait(&all_started);
  const double start = now_ns(CLOCK_THREAD_CPUTIME_ID);
  const double end = now_ns() + 2 * kRunTimeNs;
  long done = 0;
  do {
    for (long i = 0; i < kBatch; i++)
      throw_through_chain<10, Guard>();
    done += kBatch;
  } while (wants_more(done, end));
  return (now_ns(CLOCK_THREAD_CPUTIME_ID) - start) / static_cast<double>(done);
}

static double throw_on_threads() {
  return slowest_thread(options.size, mean_processor_time);
}

static std::atomic<bool> registering;

static double register_until_stopped() {
  constexpr size_t kCount = 64;
  const GeneratedCode code(kCount);
  for (registering = true; registering;) {
    for (size_t i = 0; i < kCount; i++)
      code.add(i);
    for (size_t i = 0; i < kCount; i++)
      code.remove(i);
  }
  return 0;
}

static double throw_while_registering() {
  Thread jit;
  jit.start(register_until_stopped);
  while (!registering)
    sched_yield();
  const double time = throw_on_threads();
  registering = false;
  jit.join();
  return time;
}

static const Workload workloads[] = {
    {"throw-threads", throw_on_all_cores},
    {"threads", throw_on_threads},
    {"threads-registering", throw_while_registering},
};
