// usage: random_catches SEED ROUNDS
//
// Throws random things through random frames of the program and of two plugins, and prints every
// event. Each round is played several times, and again after a plugin is replaced by its twin, so
// that whatever the unwinder remembers is used, and is then out of date.
#include <cxxabi.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <initializer_list>
#include <typeinfo>

#include "require.h"

#define MODULE program_module
#include "random_types.h"

enum { MODULE_COUNT = 3, DEEPEST_NESTING = 2 };

static const Module *modules[MODULE_COUNT] = {&program_module};
static uint64_t dice;
static int frames_left, nesting, tags_made;
static std::exception_ptr kept;

static unsigned roll(unsigned sides) {
  dice = dice * 6364136223846793005U + 1442695040888963407U;
  return (dice >> 33) % sides;
}

static void note(const char *event, int id, long value) {
  std::printf("%s %d %ld %d\n", event, id, value, std::uncaught_exceptions());
}

Tag::Tag(int class_id) : id(class_id), serial(++tags_made) {}
Tag::Tag(const Tag &source) : id(source.id), serial(source.serial) {
  note("copy", id, serial);
}
Tag::~Tag() {
  note("destroy", id, serial);
}

void caught_object(int handler, const void *object) {
  // In both runtimes an exception_ptr is the address of the whole object.
  const std::exception_ptr current = std::current_exception();
  const char *whole;
  memcpy(&whole, &current, sizeof whole);
  note(object == whole ? "whole" : "base", handler, static_cast<const char *>(object) - whole);
}

// Only static objects are pointed at, so the place in the page is the same in every run.
void caught_pointer(int handler, const void *pointer) {
  note(pointer ? "pointer" : "null", handler, reinterpret_cast<uintptr_t>(pointer) % 4096);
}

void caught_number(int handler, long number) {
  note("value", handler, number);
}

void throw_another() {
  const Module *module = modules[roll(MODULE_COUNT)];
  module->throwers[roll(module->thrower_count)]();
}

void call_next() {
  const Module *module = modules[roll(MODULE_COUNT)];
  if (frames_left-- > 0) {
    module->frames[roll(module->frame_count)]();
  } else if (kept && roll(2) == 0) {
    note("later", 0, 0);
    std::rethrow_exception(kept);
  } else {
    throw_another();
  }
}

static void run_chain() {
  frames_left = roll(7);
  try {
    call_next();
  } catch (...) {
    note("escaped", nesting, abi::__cxa_current_exception_type()->name()[0]);
  }
}

static void run_nested_chain() {
  if (nesting++ < DEEPEST_NESTING)
    run_chain();
  nesting--;
}

Cleanup::~Cleanup() {
  note("cleanup", id, 0);
}

ThrowingCleanup::~ThrowingCleanup() {
  note("nested", id, 0);
  run_nested_chain();
}

void keep_for_later() {
  kept = std::current_exception();
}

void rethrow_by_pointer() {
  note("rethrow", 0, 0);
  std::rethrow_exception(std::current_exception());
}

void rethrow_in_thread() {
  note("thread", 0, 0);
  keep_for_later();
  pthread_t thread;
  const auto start = [](void *) -> void * { return run_nested_chain(), nullptr; };
  REQUIRE(pthread_create(&thread, nullptr, start, nullptr) == 0);
  REQUIRE(pthread_join(thread, nullptr) == 0);
}

// The first use loads the first twin.
static void replace_plugin(int slot) {
  static void *handles[MODULE_COUNT];
  static int loads[MODULE_COUNT];
  const Module before = handles[slot] ? *modules[slot] : Module{};
  const auto last_frame = [](const Module &module) {
    return module.frames[module.frame_count - 1];
  };
  const auto old_frame = handles[slot] ? last_frame(before) : nullptr;
  REQUIRE(!handles[slot] || dlclose(handles[slot]) == 0);
  char name[32];
  std::snprintf(name, sizeof name, "./plugin-%d-%d.so", slot, loads[slot]++ % 2);
  REQUIRE((handles[slot] = dlopen(name, RTLD_NOW)) != nullptr);
  modules[slot] = static_cast<const Module *>(dlsym(handles[slot], "plugin_module"));
  // On stderr, since an unwinder's own mappings may move a plugin now and then.
  if (modules[slot]->last_type == before.last_type && last_frame(*modules[slot]) == old_frame)
    std::fputs("replaced in place\n", stderr);
}

static void begin_round(uint64_t seed) {
  kept = nullptr;
  dice = seed;
  tags_made = 0;
}

[[gnu::noinline]] static void call_without_exceptions() noexcept {
  call_next();
}

// The same frames again, with no handler outside them, or inside a function that must not throw.
static void play_in_child(uint64_t seed, void (*call)()) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    begin_round(seed);
    frames_left = roll(7);
    call();
    std::fflush(stdout);
    _exit(0);
  }
  int status;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

int main(int, char **argv) {
  std::set_unexpected([] { // NOLINT(clang-diagnostic-deprecated-declarations)
    note("unexpected", 0, 0);
    throw Unexpected();
  });
  std::set_terminate([] {
    note("terminate", 0, 0);
    _exit(std::fflush(stdout));
  });
  replace_plugin(1);
  replace_plugin(2);
  for (int round = 0; round < std::atoi(argv[2]); round++) {
    const uint64_t seed = (std::atoi(argv[1]) * 1000003U + round) * 0x9e3779b97f4a7c15U;
    for (int slot : {1 + round % 2, 0}) {
      for (int repeat = 0; repeat < 3; repeat++) {
        begin_round(seed);
        run_chain();
      }
      kept = nullptr;
      if (slot != 0)
        replace_plugin(slot);
    }
    if (round % 16 == 0)
      play_in_child(seed, round % 32 == 0 ? call_next : call_without_exceptions);
  }
  note("done", 0, 0);
}
