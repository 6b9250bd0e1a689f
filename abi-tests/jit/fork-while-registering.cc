// A child can throw and register whatever another thread was in the middle of at the fork. The
// other thread is stopped at an arbitrary instruction, by a signal, so that this needs no second CPU.
// RUN: %cxx -O1 -pthread %include %s %link -o %t
// RUN: %t | FileCheck %s
// RUN: env UNCOIL_GDB=3 %t | FileCheck %s
// CHECK: 150 children threw and registered
#include "Inputs/tables.h"

#include <initializer_list>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int FORKS = 150;
constexpr size_t TABLES = 700, RUN = 5;
#ifdef __GLIBC__
constexpr size_t BUILT = 40;
#else
constexpr size_t BUILT = 0; // musl's malloc always locks: see main.
#endif
static uint8_t *code;
static sem_t stopped, may_go_on, has_lapped;

// Enough to make the table of handles grow and shrink.
struct Churn {
  uint8_t *functions;
  Section<1> singles[TABLES];
  Section<RUN> run;

  uint8_t *function(size_t i) {
    return functions + i * RELAY_STRIDE;
  }
  void generate(size_t place) {
    functions = code + place * (TABLES + BUILT + RUN) * RELAY_STRIDE;
    for (size_t i = 0; i < TABLES; i++)
      singles[i].generate(function(i));
    run.generate(function(TABLES + BUILT));
    for (size_t i = 0; i < BUILT; i++)
      write_relay(function(TABLES + i), 8);
  }
  void add() {
    __register_frame(&run);
    for (auto &single : singles)
      __register_frame(&single);
    for (size_t i = 0; i < BUILT; i++)
      REQUIRE_OK(uncoil_jit_commit(describe_relay("f", 8), function(TABLES + i), RELAY_BYTES));
  }
  void remove() {
    for (auto &single : singles)
      __deregister_frame(&single);
    __deregister_frame(&run);
    for (size_t i = 0; i < BUILT; i++)
      REQUIRE_OK(uncoil_jit_remove(function(TABLES + i)));
  }
  void expect(bool is_registered) {
    for (size_t i = 0; i < TABLES + BUILT + RUN; i++)
      REQUIRE((fde_of(function(i)) != nullptr) == is_registered);
    for (size_t i : {size_t{0}, TABLES, TABLES + BUILT + 1})
      REQUIRE(!is_registered || throws_through((relay)function(i)));
  }
};

static Churn lasting, busy, childs;

static void *churn(void *) {
  for (;;) {
    busy.add();
    busy.remove();
    sem_post(&has_lapped);
  }
}

static void stand_still(int) {
  sem_post(&stopped);
  while (sem_wait(&may_go_on) != 0)
    continue;
}

static void in_child() {
  alarm(60);
  lasting.expect(true);
  childs.add();
  lasting.remove();
  childs.expect(true);
  lasting.expect(false);
  childs.remove();
  childs.expect(false);
  _exit(0);
}

// The stopped thread may hold malloc's lock, which fork would wait for. So the builders that it
// frees go to its own cache, which needs none: that is so from its first lap on.
int main() {
  code = map_code(3 * (TABLES + BUILT + RUN) * RELAY_STRIDE);
  lasting.generate(0);
  busy.generate(1);
  childs.generate(2);
  lasting.add();
  for (sem_t *semaphore : {&stopped, &may_go_on, &has_lapped})
    sem_init(semaphore, 0, 0);
  signal(SIGUSR1, stand_still);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, nullptr, churn, nullptr) == 0);
  sem_wait(&has_lapped);
  for (int i = 0; i < FORKS; i++) {
    usleep(100 + i); // Only to vary the instruction.
    pthread_kill(thread, SIGUSR1);
    sem_wait(&stopped);
    const pid_t child = fork();
    if (child == 0)
      in_child();
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    sem_post(&may_go_on);
  }
  printf("%d children threw and registered\n", FORKS);
}
