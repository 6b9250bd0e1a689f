// Counts are exact across threads and children, however the program ends, and sites are the
// program's own lines. The C library calls uncoil for pthread_exit only if that replaces libgcc_s.
//
// REQUIRES: libdw, clang, libcxx
// RUN: ulimit -c 0
// RUN: %cxx -O2 -g -pthread %s -o %t
// RUN: %throws --replace-libgcc --json -o %t.json %t return && %sites %t.json | FileCheck %s
// RUN: %throws --replace-libgcc --json -o %t.json %t _exit; test $? = 7 && %sites %t.json | FileCheck %s
// RUN: %throws --replace-libgcc --json -o %t.json %t crash; test $? = 139 && %sites %t.json | FileCheck %s
// RUN: %throws --replace-libgcc --json %t kill 2>%t.json; test $? = 137 && %sites %t.json | FileCheck %s
// RUN: env UNCOIL_CACHE=off %throws --replace-libgcc --json -o %t.json %t return && %sites %t.json | FileCheck %s
// RUN: clang++ -stdlib=libc++ -O1 -g -pthread %s -o %t.clang
// RUN: %throws --replace-libgcc --json -o %t.json %t.clang return && %sites %t.json | FileCheck %s
//
// RUN: %throws --replace-libgcc --top 2 %t return 2>&1 | FileCheck %s --check-prefix=TABLE
// TABLE:      THROWS TIME FRAMES EXCEPTION
// TABLE:      4300 {{[0-9.]+ [mu]?s}} 2 app::Refusal
// TABLE-NEXT:   thrown in refuse() at counts.cc:
// TABLE-NEXT:   caught in serve(int) at counts.cc:
// TABLE:      at 5 other sites: see --top
// TABLE:      Total: 4306 throws (2 rethrown) across {{[0-9]+}} frames in {{.*}} on uncoil.
//
// RUN: %throws --replace-libgcc --folded -o %t.folded %t return
// RUN: awk '{ sum += $NF } END { exit sum != 4306 }' %t.folded
// RUN: grep ';main;serve(int);pass_on();refuse();app::Refusal 100$' %t.folded
// RUN: %throws --replace-libgcc --stacks %t return 2>&1 | FileCheck %s --check-prefix=STACKS
// STACKS:      4000 throws,
// STACKS-NEXT: #0 __cxa_throw
// STACKS-NEXT: #1 refuse() at {{.*}}/counts.cc:
// STACKS-NEXT: #2 pass_on() at
// STACKS-NEXT: #3 serve(int) at {{.*}} <- caught
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <exception>
#include <string>
#include <thread>
#include <vector>

#define APART __attribute__((noinline))
static volatile int sink = 1;

namespace app {
struct Refusal {};
} // namespace app

// CHECK: 4300 app::Refusal, thrown refuse():[[@LINE+3]], caught serve(int):[[@LINE+14]], 8600 frames
APART void refuse() {
  if (sink != 0)
    throw app::Refusal();
}

APART void pass_on() {
  refuse();
  sink = 2;
}

APART void serve(int count) {
  for (int i = 0; i < count; i++) {
    try {
      pass_on();
    } catch (const app::Refusal &) {
      sink = 3;
    } catch (int) {
      sink = 4;
    }
  }
}

// CHECK-NEXT: 1 char, thrown descend(int):[[@LINE+3]], caught main:{{[0-9]+}}, 1001 frames
APART void descend(int depth) {
  if (depth == 0 && sink != 0)
    throw 'x';
  if (depth > 0)
    descend(depth - 1);
  sink = 5;
}

// CHECK-NEXT: 1 long, thrown throw_again():[[@LINE+7]], caught throw_again():[[@LINE+7]], 0 frames
// CHECK-DAG:  1 long, rethrown throw_again():[[@LINE+8]], caught throw_again():[[@LINE+8]],
// CHECK-DAG:  1 long, rethrown throw_again():[[@LINE+12]], caught main:
APART void throw_again() {
  std::exception_ptr stored;
  try {
    try {
      throw 1L;
    } catch (long) {
      throw;
    }
  } catch (long) {
    stored = std::current_exception();
  }
  std::rethrow_exception(stored);
}

// CHECK-NEXT: 1 std::out_of_range, thrown look_up():[[@LINE+2]], caught main:
APART void look_up() {
  sink = std::vector<int>(3).at(sink + 10);
}

// CHECK-NEXT: 1 thread cancellation or pthread_exit, thrown leave(void*):[[@LINE+2]], forced -
APART void *leave(void *) {
  pthread_exit(nullptr);
}

// CHECK-NEXT: total 4306 rethrows 2
// CHECK:      problem: {{.*}} outer frames did not fit: 1{{$}}
// CHECK-NOT:  problem
int main(int, char **argv) {
  const std::string way = argv[1];
  serve(100);
  if (way == "child")
    return 0;
  if (fork() == 0) {
    serve(100);
    closefrom(0);
    execl(argv[0], argv[0], "child", nullptr);
  }
  wait(nullptr);
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; i++)
    threads.emplace_back(serve, 1000);
  for (std::thread &thread : threads)
    thread.join();
  pthread_t leaver;
  pthread_create(&leaver, nullptr, leave, nullptr);
  pthread_join(leaver, nullptr);
  void (*const others[])() = {throw_again, look_up};
  for (int i = 0; i < 3; i++) {
    try {
      i == 2 ? descend(1000) : others[i]();
    } catch (...) {
      sink = 6;
    }
  }
  if (way == "_exit")
    _exit(7);
  if (way != "return")
    raise(way == "kill" ? SIGKILL : SIGSEGV);
}
