// Throws on several threads at once. With --apart each is a process instead: the same load on the
// machine, with nothing shared, which is the baseline for scaling.
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <functional>
#include <thread>

#include "generated_code.h"
#include "request.h"

static cpu_set_t allowed_cores() {
  cpu_set_t cores;
  require(sched_getaffinity(0, sizeof cores, &cores) == 0, "the set of cores");
  return cores;
}

// A round is over before the scheduler would have spread the workers out.
static void move_to_core(long turn) {
  const cpu_set_t allowed = allowed_cores();
  long to_skip = turn % CPU_COUNT(&allowed);
  int core = 0;
  while (!CPU_ISSET(core, &allowed) || to_skip-- > 0)
    core++;
  cpu_set_t chosen{};
  CPU_SET(core, &chosen);
  require(sched_setaffinity(0, sizeof chosen, &chosen) == 0, "moving to a core");
}

class Worker {
public:
  Worker(long turn, const std::function<void()> &job) {
    const auto work = [=] {
      move_to_core(turn);
      job();
    };
    if (!options.apart) {
      thread = std::thread(work);
    } else if ((process = fork()) == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      work();
      std::exit(0);
    }
    require(process >= 0, "a new process");
  }

  void join() {
    int status = 0;
    if (options.apart)
      require(waitpid(process, &status, 0) == process && status == 0, "a worker's status");
    else
      thread.join();
  }

private:
  std::thread thread;
  pid_t process = 0;
};

struct Shared {
  pthread_barrier_t all_started;
  std::atomic<long> measuring;
  double figures[CPU_SETSIZE];
};

static Shared *share_among(long measuring, long others) {
  require(measuring <= CPU_SETSIZE, "fewer threads");
  void *pages =
      mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  require(pages != MAP_FAILED, "shared memory");
  auto *shared = new (pages) Shared{{}, measuring, {}};
  pthread_barrierattr_t attributes;
  pthread_barrierattr_init(&attributes);
  pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_barrier_init(&shared->all_started, &attributes,
                       static_cast<unsigned>(measuring + others));
  return shared;
}

static void register_while_measuring(Shared *shared) {
  constexpr size_t kCount = 64;
  const GeneratedCode code(kCount);
  pthread_barrier_wait(&shared->all_started);
  while (shared->measuring) {
    for (size_t i = 0; i < kCount; i++)
      code.add(i);
    for (size_t i = 0; i < kCount; i++)
      code.remove(i);
  }
}

// A worker that has its figure goes on throwing, so that the last has company to the end.
template <Leaf Op, clockid_t Clock> static double slowest_of(long count, bool registering = false) {
  Shared *shared = share_among(count, registering);
  std::vector<Worker> workers;
  workers.reserve(static_cast<size_t>(count + 1));
  for (long i = 0; i < count; i++)
    workers.emplace_back(i, [=] {
      pthread_barrier_wait(&shared->all_started);
      shared->figures[i] = on_chosen_stack([] { return time_op(Op, Clock); });
      for (shared->measuring--; shared->measuring && !options.operations;)
        Op();
    });
  if (registering)
    workers.emplace_back(count, [=] { register_while_measuring(shared); });
  for (Worker &worker : workers)
    worker.join();
  return *std::max_element(shared->figures, shared->figures + count);
}

constexpr Leaf kThrow = throw_through_chain<10, Guard>;

static double throw_on_all_cores() {
  const cpu_set_t cores = allowed_cores();
  return slowest_of<kThrow, CLOCK_MONOTONIC>(CPU_COUNT(&cores));
}

// Processor time, so that there may be more threads than cores.
template <bool Registering> static double throw_on_threads() {
  return slowest_of<kThrow, CLOCK_THREAD_CPUTIME_ID>(given_size(), Registering);
}

static const Workload workloads[] = {
    {"throw-threads", throw_on_all_cores},
    {"threads", throw_on_threads<false>},
    {"threads-registering", throw_on_threads<true>},
    {"request-threads", [] { return slowest_of<serve<>, CLOCK_MONOTONIC>(given_size()); }},
};
