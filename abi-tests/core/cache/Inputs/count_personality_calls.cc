// Counts the calls to the personality that the frames of cleanup_frames.c add to a warm throw.
// Replacing the personality would turn the shortcut off, so this single-steps the throw instead.
#include <dlfcn.h>
#include <ucontext.h>

#include <csignal>
#include <cstdio>

#include "cleanup_frames.h"

#ifndef PERSONALITY
#define PERSONALITY __gxx_personality_v0
#endif
#define QUOTE(name) #name
#define NAME_OF(name) QUOTE(name)

extern "C" void PERSONALITY();

constexpr greg_t kTrapFlag = 0x100;
static void *personality;
static volatile int calls;
static volatile bool stepping;

static void on_step(int, siginfo_t *, void *context) {
  greg_t *registers = static_cast<ucontext_t *>(context)->uc_mcontext.gregs;
  calls = calls + (registers[REG_RIP] == reinterpret_cast<greg_t>(personality));
  registers[REG_EFL] = stepping ? registers[REG_EFL] | kTrapFlag : registers[REG_EFL] & ~kTrapFlag;
}

static void throw_int() {
  throw 42;
}

static void throw_through_cleanups() {
  call_through_cleanups(throw_int);
}

__attribute__((noinline)) static void catch_from(void (*thrower)()) {
  try {
    thrower();
  } catch (int) {
    stepping = false;
  }
}

static int calls_when_warm(void (*thrower)()) {
  for (int round = 0; round < 3; round++) {
    calls = cleanups_run = 0;
    stepping = round == 2;
    std::raise(SIGTRAP);
    catch_from(thrower);
  }
  return calls;
}

int main() {
  // The function's address may be that of a PLT entry, which an unwinder could go round.
  personality = dlsym(RTLD_NEXT, NAME_OF(PERSONALITY));
  if (!personality)
    personality = reinterpret_cast<void *>(PERSONALITY);
  struct sigaction action = {};
  action.sa_sigaction = on_step;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, nullptr);

  const int for_handler = calls_when_warm(throw_int);
  const int for_cleanups = calls_when_warm(throw_through_cleanups) - for_handler;
  std::printf("%d calls for %d cleanups\n", for_cleanups, cleanups_run);
}
