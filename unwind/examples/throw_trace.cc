// Prints where an exception was thrown, though another thread threw it. Link with
// -luncoil-inspect -luncoil.
#include <cstdio>
#include <cstdlib>
#include <future>
#include <stdexcept>

#include <uncoil/inspect.h>
#include <uncoil/throws.h>

static void print_throw_trace() {
  void *addresses[2];
  const int count = uncoil_throw_trace(addresses, 2);
  uncoil_process *self = uncoil_process_open_self(nullptr, nullptr);
  for (int i = 0; self != nullptr && i < count; i++) {
    const char *symbol = uncoil_process_locate(self, (uintptr_t)addresses[i], true)->function;
    char *name = uncoil_demangle(symbol);
    std::printf("  from %s\n", name != nullptr ? name : symbol != nullptr ? symbol : "??");
    std::free(name);
  }
  uncoil_process_close(self);
}

static void read_settings() {
  throw std::runtime_error("no such file");
}

static void start_worker() {
  read_settings();
}

int main() {
  uncoil_keep_throw_traces();
  try {
    std::async(std::launch::async, start_worker).get();
  } catch (const std::exception &error) {
    std::printf("%s\n", error.what());
    print_throw_trace();
  }
}
