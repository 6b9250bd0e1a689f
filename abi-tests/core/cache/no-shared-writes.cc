// A warm throw writes nothing that another thread could be using. While a thread throws, all memory
// but its own stack, thread-local storage and heap is read-only, and each fault is counted.
//
// RUN: %cc -c -DFRAME=56 -DPAD=1 %inputs/lookalike.S -o %t.lookalike.o
// RUN: %cc -shared %t.lookalike.o -Wl,--build-id -o %t.so
// RUN: %cc -shared %t.lookalike.o -Wl,--build-id=none -o %t.no-id.so
// RUN: %cxx -O1 -c %s -o %t.o
// RUN: %cxx -pthread %t.o %t.lookalike.o -o %t
// RUN: env LD_BIND_NOW=1 LD_PRELOAD=%dropin %t %t.so %t.no-id.so | FileCheck %s
// RUN: %cxx -pthread %t.o %t.lookalike.o %link -o %t.linked
// RUN: env LD_BIND_NOW=1 %t.linked %t.so %t.no-id.so | FileCheck %s
//
// A cold throw fills the cache, which shows that this is uncoil and that its writes are seen.
// CHECK: program: {{[1-9][0-9]*}} pages written cold, 0 warm
// CHECK: plugin: {{[1-9][0-9]*}} pages written cold, 0 warm
// CHECK: plugin with no build id: {{[0-9]+}} pages written cold, 0 warm
// CHECK: registered code: {{[0-9]+}} pages written cold, 0 warm
#include <dlfcn.h>
#include <pthread.h>

#include <csignal>
#include <cstdlib>

#include "Inputs/lookalike_table.h"

extern "C" Lookalike lookalike;

constexpr uintptr_t kPageSize = 4096;
constexpr uintptr_t kArenaSize = 64 << 20; // Of the heap that glibc gives a thread; so aligned.
constexpr size_t kStackSize = 1 << 20;

struct Mapping {
  uintptr_t start, end;
  int protection;
};
static thread_local Mapping shared[256];
static thread_local size_t shared_count;
static thread_local volatile int pages_written;

static void protect(uintptr_t start, uintptr_t end, int protection) {
  if (mprotect(reinterpret_cast<void *>(start), end - start, protection) != 0)
    std::abort();
}

static void on_fault(int, siginfo_t *info, void *) {
  const uintptr_t page = reinterpret_cast<uintptr_t>(info->si_addr) & -kPageSize;
  for (size_t i = 0; i < shared_count; i++) {
    if (shared[i].start <= page && page < shared[i].end) {
      pages_written = pages_written + 1;
      return protect(page, page + kPageSize, shared[i].protection);
    }
  }
  std::abort();
}

// This thread's stack, which holds its thread-local storage too, is the only MAP_SHARED mapping.
static void list_shared_mappings() {
  FILE *maps = std::fopen("/proc/thread-self/maps", "r");
  const uintptr_t own_heap = reinterpret_cast<uintptr_t>(maps) & -kArenaSize;
  shared_count = 0;
  for (char line[4096]; std::fgets(line, sizeof line, maps);) {
    char *at;
    const uintptr_t start = std::strtoul(line, &at, 16);
    uintptr_t end = std::strtoul(at + 1, &at, 16);
    if (start <= own_heap && own_heap < end)
      end = own_heap;
    if (at[2] == 'w' && at[4] == 'p')
      shared[shared_count++] = {start, end,
                                PROT_READ | PROT_WRITE | (at[3] == 'x' ? PROT_EXEC : 0)};
  }
  std::fclose(maps);
}

__attribute__((noinline)) static int pages_written_by(Lookalike *function, int throws) {
  list_shared_mappings();
  pages_written = 0;
  for (size_t i = 0; i < shared_count; i++)
    protect(shared[i].start, shared[i].end, shared[i].protection & ~PROT_WRITE);
  for (int i = 0; i < throws; i++) {
    int pad = 0;
    try {
      function(throw_int, &pad, _Unwind_Resume);
    } catch (int) {
    }
    if (pad != 1)
      std::abort();
  }
  for (size_t i = 0; i < shared_count; i++)
    protect(shared[i].start, shared[i].end, shared[i].protection);
  return pages_written;
}

static void report(const char *place, void *function) {
  int pages[2];
  for (volatile int warm = 0; warm < 2; warm = warm + 1) // Not unrolled: one call site for both.
    pages[warm] = pages_written_by(reinterpret_cast<Lookalike *>(function), warm ? 1000 : 3);
  std::printf("%s: %d pages written cold, %d warm\n", place, pages[0], pages[1]);
}

static pthread_t main_thread;
static void *plugin, *plugin_with_no_id;
static LookalikeTable table;

static void *report_all(void *) {
  pthread_join(main_thread, nullptr); // It could not run with its own memory protected.
  report("program", reinterpret_cast<void *>(lookalike));
  report("plugin", dlsym(plugin, "lookalike"));
  report("plugin with no build id", dlsym(plugin_with_no_id, "lookalike"));
  report("registered code", reinterpret_cast<void *>(table.start));
  std::exit(0);
}

int main(int, char **argv) {
  struct sigaction action = {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &action, nullptr);

  plugin = dlopen(argv[1], RTLD_NOW);
  plugin_with_no_id = dlopen(argv[2], RTLD_NOW);
  table.add(copy_code(lookalike), 56, 1);

  void *stack =
      mmap(nullptr, kStackSize, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, kStackSize);
  main_thread = pthread_self();
  pthread_t thread;
  pthread_create(&thread, &attributes, report_all, nullptr);
  pthread_exit(nullptr);
}
