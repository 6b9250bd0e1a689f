// usage: random_chains SEED CHAINS PLUGIN...
// Calls random functions of the program and the plugins, and prints all that happens in them.
// Every choice comes from one generator, so one wrong event changes all that follow.
#include <dlfcn.h>
#include <pthread.h>
#include <unwind.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>

#define MODULE program_functions
#include "random_chains.h"

static uint64_t state;
static Function functions[1000];
static size_t function_count;
static int calls_left;
static bool ends_by_exit;

static size_t random_below(size_t limit) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (state >> 33) % limit;
}

static void note(const char *event, int id, uint64_t value) {
  std::printf("%s %d %" PRIx64 "\n", event, id, value);
}

Base::~Base() {
  note("destroy", 0, 0);
}
Derived::~Derived() {
  note("destroy", 1, 0);
}

void throw_something() {
  const int kind = static_cast<int>(random_below(4));
  note("throw", kind, 0);
  if (kind == 0)
    throw 42;
  if (kind == 1)
    throw Base();
  if (kind == 2)
    throw Derived();
  throw Other();
}

// Offsets within functions, since the addresses change from run to run. musl's code has no table.
static _Unwind_Reason_Code hash_frame(_Unwind_Context *context, void *data) {
  uint64_t &hash = *static_cast<uint64_t *>(data);
  if (_Unwind_FindEnclosingFunction(reinterpret_cast<void *>(_Unwind_GetIP(context))) != nullptr)
    hash = hash * 1000003 + (_Unwind_GetIP(context) - _Unwind_GetRegionStart(context));
  return _URC_NO_REASON;
}

static uint64_t end_chain(uint64_t seed) {
  if (random_below(8) == 0) {
    uint64_t hash = 0;
    _Unwind_Backtrace(hash_frame, &hash);
    note("backtrace", 0, hash);
  }
  if (ends_by_exit) {
    note("exit", 0, seed);
    pthread_exit(nullptr);
  }
  if (random_below(8) != 0)
    throw_something();
  return seed;
}

Function next_function() {
  if (calls_left == 0 || random_below(12) == 0)
    return end_chain;
  calls_left--;
  return functions[random_below(function_count)];
}

uint64_t call_with_many(uint64_t seed, int, int, int, int, int, uint64_t value, int a, int b) {
  return next_function()(seed + value) + static_cast<uint64_t>(a * b);
}

void note_cleanup(const Guard *guard) {
  note("cleanup", guard->id, guard->value);
}

bool note_catch(int id, uint64_t value) {
  note("catch", id, value);
  return ends_by_exit;
}

uint64_t note_return(int id, uint64_t value) {
  note("return", id, value);
  return value;
}

static void *run_chain(void *) {
  try {
    next_function()(state);
  } catch (...) {
    if (note_catch(0, 0))
      throw;
  }
  return nullptr;
}

void run_chain_in_cleanup(const Guard *guard) {
  note("nest", guard->id, guard->value);
  if (!ends_by_exit)
    run_chain(nullptr);
}

static void add_functions(const Function *list) {
  while (*list)
    functions[function_count++] = *list++;
}

// In another order every time, so that each plugin gets addresses that another had.
static void reload_plugins(char **paths, size_t count) {
  static void *plugins[16];
  for (size_t i = 0; i < count && plugins[i]; i++)
    dlclose(plugins[i]);
  function_count = 0;
  add_functions(program_functions);
  const size_t first = random_below(count);
  for (size_t i = 0; i < count; i++) {
    plugins[i] = dlopen(paths[(first + i) % count], RTLD_NOW);
    if (!plugins[i]) {
      std::fprintf(stderr, "%s\n", dlerror());
      std::exit(1);
    }
    add_functions(static_cast<const Function *>(dlsym(plugins[i], "plugin_functions")));
  }
}

int main(int argc, char **argv) {
  state = std::strtoull(argv[1], nullptr, 10);
  const long chains = std::strtol(argv[2], nullptr, 10);
  for (long chain = 0; chain < chains; chain++) {
    if (chain % 200 == 0)
      reload_plugins(argv + 3, static_cast<size_t>(argc - 3));
    calls_left = 40;
    ends_by_exit = random_below(20) == 0;
    if (ends_by_exit || random_below(50) == 0) {
      pthread_t thread;
      pthread_create(&thread, nullptr, run_chain, nullptr);
      pthread_join(thread, nullptr);
    } else {
      run_chain(nullptr);
    }
  }
  note("done", 0, state);
}
