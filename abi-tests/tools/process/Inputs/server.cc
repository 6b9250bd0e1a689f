// usage: server THREADS
// A thread pool at rest, in every way that servers wait, each thread at a depth of its own. The main
// thread is in a signal handler, on an alternate stack.
#include <csignal>
#include <cstdlib>
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>

#include "park.h"

namespace server {

// Other tracers make epoll_wait fail.
#ifdef TOLERATE_EINTR
constexpr bool tolerates_eintr = true;
#else
constexpr bool tolerates_eintr = false;
#endif

pthread_barrier_t started;
pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;

struct Worker {
  long number;

  FRAME void wait() const {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    epoll_event event;
    const int poller = number % 5 == 3 ? epoll_create1(0) : -1;
    pthread_mutex_lock(&mutex);
    pthread_barrier_wait(&started);
    switch (number % 5) {
    case 0:
      pthread_cond_wait(&never, &mutex);
      break;
    case 1:
      pthread_mutex_lock(&held);
      break;
    case 2:
      poll(nullptr, 0, 3600 * 1000);
      break;
    case 3:
      while (epoll_wait(poller, &event, 1, -1) < 0 && tolerates_eintr)
        continue;
      break;
    default:
      sleep(3600);
    }
    _exit(3); // No wait may end, not even with EINTR.
  }

  template <typename Depth> FRAME void serve(Depth depth) const {
    // A frame of varying size is found through %rbp.
    static_cast<volatile char *>(alloca(depth + 1))[0] = 0;
    if (depth > 0)
      serve(depth - 1);
    else
      wait();
    NO_TAIL_CALL;
  }
};

void *run(void *number) {
  pthread_setname_np(pthread_self(), "worker");
  const Worker worker{reinterpret_cast<long>(number)};
  worker.serve(worker.number % 16);
  return nullptr;
}

FRAME void on_signal(int) {
  park();
  NO_TAIL_CALL;
}

FRAME void trap() {
  __builtin_trap();
}

} // namespace server

int main(int argc, char **argv) {
  const long count = argc == 2 ? strtol(argv[1], nullptr, 10) : 0;
  pthread_barrier_init(&server::started, nullptr, count + 1);
  pthread_mutex_lock(&server::held);
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 128 * 1024);
  for (long i = 0; i < count; i++) {
    pthread_t thread;
    if (pthread_create(&thread, &small, server::run, reinterpret_cast<void *>(i)) != 0)
      return 1;
  }
  pthread_barrier_wait(&server::started);

  static char memory[64 * 1024];
  const stack_t stack = {memory, 0, sizeof memory};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_handler = server::on_signal;
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGILL, &action, nullptr);
  server::trap();
  return 1;
}
