// A fatal signal shows the dying thread's stack and its exceptions, and the program ends as it would
// have. It cannot tell that it is watched.
//
// REQUIRES: libdw
// RUN: ulimit -c 0; %cxx -g -pthread %include %s -o %t
// RUN: for way in null thread overflow thread_overflow term sigsuspend restore reset own \
// RUN:     small_stack handling handled exit_in_handler terminate_exit iostream child hanging_what crashing_what blocked kill; do \
// RUN:   %t $way >%t.alone; status=$?; %throws -o %t.report %t $way >%t.out 2>%t.err; \
// RUN:   test $? = $status && cmp %t.alone %t.out && test $(wc -l <%t.err) -lt 40 && \
// RUN:   FileCheck %s --check-prefix=$(tr a-z A-Z <<<$way) --allow-empty <%t.err || exit; \
// RUN: done
// RUN: not --crash %throws --json -o %t.json %t handling
// RUN: %python -m json.tool %t.json | FileCheck %s --check-prefix=JSON
// JSON: "signal": 11,
// JSON: "function": "store(int*)",
// JSON: "in_handler": true,
// JSON: "what": "custom \u001b[2J",
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <stdexcept>
#include <string>
#include <thread>

#include "require.h"

#define APART __attribute__((noinline))
static volatile int sink = 1;

// NULL:      process [[PID:[0-9]+]] died of SIGSEGV at address 0x0, in thread [[PID]]
// NULL-NEXT: #0 store(int*) at {{.*}}crashes.cc:[[@LINE+5]]
// NULL-NEXT: #1 main at
// THREAD:      died of SIGSEGV at address 0x0, in thread {{.*}} (worker)
// THREAD-NEXT: #0 store(int*)
APART void store(int *place) {
  *place = 1;
}

// OVERFLOW: died of SIGSEGV
// OVERFLOW: #{{[0-9]+}} recurse(int) at
// OVERFLOW: #{{[0-9][0-9][0-9][0-9]+}} main at
// THREAD_OVERFLOW: died of SIGSEGV
// THREAD_OVERFLOW: #{{[0-9]+}} recurse(int) at
// THREAD_OVERFLOW: #{{[0-9][0-9][0-9][0-9]+}} {{.*}}main::{{.*}}lambda
APART void recurse(int depth) {
  if (sink != 0)
    recurse(depth + 1);
  sink = depth;
}

APART void fail() {
  throw 1;
}

struct Other {
  virtual ~Other() = default;
};

// what() is found through a second and virtual base. It may also hang or crash.
struct Custom : Other, virtual std::exception {
  std::string way;
  explicit Custom(std::string its_way) : way(std::move(its_way)) {}
  const char *what() const noexcept override {
    REQUIRE(write(STDOUT_FILENO, "what\n", 5) == -1);
    while (way == "hanging_what")
      pause();
    if (way == "crashing_what")
      store(nullptr);
    return "custom \033[2J";
  }
};

static void handle(int number, void (*handler)(int), int flags) {
  struct sigaction action = {}, old;
  action.sa_handler = handler;
  action.sa_flags = flags;
  REQUIRE(sigaction(number, &action, &old) == 0 && old.sa_handler == SIG_DFL);
}

static void say(const char *text) {
  REQUIRE(write(STDOUT_FILENO, text, 4) == 4);
}

int main(int, char **argv) {
  const std::string way = argv[1];
  stack_t stack;
  sigset_t all, none;
  sigfillset(&all);
  sigemptyset(&none);
  REQUIRE(sigaltstack(nullptr, &stack) == 0 && stack.ss_flags == SS_DISABLE);
  REQUIRE(signal(SIGTERM, SIG_DFL) == SIG_DFL);
  if (way == "null")
    store(nullptr);
  if (way == "thread")
    std::thread([] {
      pthread_setname_np(pthread_self(), "worker");
      store(nullptr);
    }).join();
  if (way == "overflow")
    recurse(0);
  if (way == "thread_overflow")
    std::thread([] { recurse(0); }).join();

  // TERM: died of SIGTERM
  // TERM: main at {{.*}}:[[@LINE+2]]
  if (way == "term")
    kill(getpid(), SIGTERM);

  // SIGSUSPEND: died of SIGUSR1
  if (way == "sigsuspend") {
    sigprocmask(SIG_SETMASK, &all, nullptr);
    raise(SIGUSR1);
    sigsuspend(&none);
  }

  // Crash handlers end in these three ways.
  // RESTORE:      died of SIGSEGV
  // RESTORE-NEXT: #0 store(int*)
  // RESET:        died of SIGSEGV
  // RESET-NEXT:   #0 store(int*)
  // OWN-NOT:      died
  if (way == "restore")
    handle(
        SIGSEGV, [](int number) { say("mine"), signal(number, SIG_DFL); }, 0);
  if (way == "reset")
    handle(
        SIGSEGV, [](int number) { say("mine"), raise(number); }, SA_RESETHAND);
  if (way == "own")
    handle(
        SIGSEGV, [](int) { say("mine"), _exit(5); }, 0);

  // As Rust does it: there is room for one handler, and not for a second.
  // SMALL_STACK: died of SIGABRT
  // SMALL_STACK: store(int*)
  if (way == "small_stack") {
    const size_t guard = 1 << 16, size = sysconf(_SC_MINSIGSTKSZ) + 4096;
    char *pages = static_cast<char *>(
        mmap(nullptr, guard + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    stack = {pages + guard, 0, size};
    REQUIRE(mprotect(pages, guard, PROT_NONE) == 0 && sigaltstack(&stack, nullptr) == 0);
    handle(
        SIGSEGV, [](int) { abort(); }, SA_ONSTACK);
  }

  // CHILD:      died of SIGSEGV
  // CHILD-NEXT: #0 store(int*)
  // CHILD-NOT:  died
  if (way == "child") {
    for (int i = 0; i < 2; i++) {
      if (fork() == 0)
        i == 0 ? store(nullptr) : static_cast<void>(raise(SIGPIPE));
      wait(nullptr);
    }
    return 0;
  }

  // TERMINATE_EXIT: exited from its terminate handler
  // TERMINATE_EXIT: int ended in std::terminate: {{.*}} is noexcept
  if (way == "terminate_exit") {
    std::set_terminate([] { _exit(3); });
    []() noexcept { fail(); }();
  }

  // This one's std::type_info is of a class of libstdc++'s own.
  // IOSTREAM: failure ended in std::terminate: there is no handler
  // IOSTREAM: what(): basic_ios::clear
  if (way == "iostream")
    std::ifstream("").exceptions(std::ios::failbit);

  // BLOCKED: died of SIGSEGV, with no stack to show: the signal was blocked
  // KILL:    died of SIGKILL, with no stack to show
  if (way == "blocked")
    sigprocmask(SIG_SETMASK, &all, nullptr);
  if (way == "kill")
    raise(SIGKILL);

  // HANDLING:      died of SIGSEGV
  // HANDLING:      Custom was being handled in main
  // HANDLING-NEXT: #0 __cxa_throw
  // HANDLING:      what(): custom \x1b[2J
  // EXIT_IN_HANDLER-NOT: {{.}}
  // HANDLED:       died of SIGSEGV
  // HANDLED-NOT:   Custom
  // HANGING_WHAT:      Custom was being handled
  // HANGING_WHAT-NOT:  what()
  // CRASHING_WHAT:     Custom was being handled
  // CRASHING_WHAT-NOT: {{what\(\)|died}}
  try {
    throw Custom(way);
  } catch (const Custom &) {
    if (way == "exit_in_handler")
      exit(4);
    if (way == "handling" || way == "hanging_what" || way == "crashing_what")
      store(nullptr);
  }
  store(nullptr);
}
