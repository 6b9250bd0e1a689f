// Lookups, backtraces and throws call no allocator and no lock, even the first time, in a plugin
// and in generated code. Meanwhile another thread holds the loader's lock, which cannot be counted.
//
// RUN: %plugin -o %t.so
// RUN: %cxx -O2 %include %s %with_dropin -rdynamic -Wl,-z,now -o %t
// RUN: %t %t.so | FileCheck %s
// RUN: %unwound UNCOIL_CACHE=off %t %t.so | FileCheck %s

// CHECK:      the counting itself: 1 allocations, 1 locks
// CHECK-NEXT: lookups: 0 allocations, 0 locks
// CHECK-NEXT: backtraces: 0 allocations, 0 locks
// The C++ runtime allocates the exception.
// CHECK-NEXT: throw: 1 allocations, 0 locks

#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <uncoil.h>
#include <unwind.h>

#include "Inputs/other-code.h"

static thread_local volatile int allocations, locks;

// By their assembler names, to keep clear of the headers' declarations.
#define COUNT_CALLS(counter, name, target)                                                         \
  extern "C" long counted_##name(long, long, long) asm(#name);                                     \
  long counted_##name(long first, long second, long third) {                                       \
    (counter) = (counter) + 1;                                                                     \
    return reinterpret_cast<long (*)(long, long, long)>(target)(first, second, third);             \
  }
#define COUNT_LOCK(name) COUNT_CALLS(locks, name, dlsym(RTLD_NEXT, #name))

extern "C" long __libc_malloc(long, long, long), __libc_calloc(long, long, long),
    __libc_realloc(long, long, long), __libc_memalign(long, long, long);
COUNT_CALLS(allocations, malloc, __libc_malloc)
COUNT_CALLS(allocations, calloc, __libc_calloc)
COUNT_CALLS(allocations, realloc, __libc_realloc)
COUNT_CALLS(allocations, aligned_alloc, __libc_memalign)
COUNT_LOCK(pthread_mutex_lock)
COUNT_LOCK(pthread_rwlock_rdlock)
COUNT_LOCK(pthread_rwlock_wrlock)
COUNT_LOCK(pthread_spin_lock)
COUNT_LOCK(pthread_once)
COUNT_LOCK(dl_iterate_phdr)
COUNT_LOCK(dladdr)

static void measure(const char *title, void (*action)()) {
  allocations = 0;
  locks = 0;
  action();
  printf("%s: %d allocations, %d locks\n", title, allocations, locks);
}

static sem_t holding, finished;

static void *hold_loader_lock(void *) {
  const auto wait = [](dl_phdr_info *, size_t, void *) {
    sem_post(&holding);
    return sem_wait(&finished) + 1;
  };
  dl_iterate_phdr(wait, nullptr);
  return nullptr;
}

template <typename Function> static void look_up(Function *function) {
  char *start = reinterpret_cast<char *>(function);
  REQUIRE(_Unwind_FindEnclosingFunction(start + 2) == start);
}

static void trace_in_every_way() {
  void *addresses[32];
  const int count = uncoil_backtrace(addresses, 32);
  int frames = 0;
  const auto tally = [](_Unwind_Context *, void *sum) {
    ++*static_cast<int *>(sum);
    return _URC_NO_REASON;
  };
  REQUIRE(_Unwind_Backtrace(tally, &frames) == _URC_END_OF_STACK && frames == count + 1);
  uncoil_cursor cursor;
  uncoil_cursor_init(&cursor);
  for (frames = 1; uncoil_cursor_step(&cursor) == UNCOIL_OK;)
    frames++;
  REQUIRE(frames == count && count > 5);
}

int main(int, char **argv) {
  plugin = new Plugin(argv[1]);
  generated = new Generated;
  generated->define();
  measure("the counting itself", [] {
    Dl_info *volatile info = new Dl_info;
    dladdr(&plugin, info);
    delete info;
  });
  pthread_t thread;
  sem_init(&holding, 0, 0);
  sem_init(&finished, 0, 0);
  REQUIRE(pthread_create(&thread, nullptr, hold_loader_lock, nullptr) == 0);
  sem_wait(&holding);

  measure("lookups", [] { look_up(measure), look_up(plugin->call), look_up(generated->call); });
  measure("backtraces", [] { catch_through_other_code(trace_in_every_way); });
  measure("throw", [] { REQUIRE(catch_through_other_code([] { throw 1; })); });
  sem_post(&finished);
  pthread_join(thread, nullptr);
}
