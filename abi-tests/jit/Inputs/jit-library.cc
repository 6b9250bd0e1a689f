// A JIT that is a library. It throws and exits through a function with a pad, and then through
// another at the same address.
#include "generated.h"

#include <cxxabi.h>
#include <pthread.h>
#include <unwind.h>

static int cleanups, destructors;

static void count_and_resume(_Unwind_Exception *exception) {
  cleanups++;
  _Unwind_Resume(exception);
}

static void add_with_pad(uint8_t *code, uint8_t frame) {
  write_relay(code, frame);
  assembler a = {code, RELAY_BYTES};
  uncoil_jit_builder *builder = uncoil_jit_begin("with a pad");
  uncoil_jit_allocate(builder, RELAY_ALLOCATED, frame);
  uncoil_jit_landing_pad(builder, RELAY_ALLOCATED, RELAY_CALLED, RELAY_BYTES, UNCOIL_PAD_CLEANUP);
  EMIT(&a, "\x48\x89\xc7"); // mov %rax, %rdi
  emit_call(&a, (uintptr_t)count_and_resume);
  REQUIRE_OK(uncoil_jit_commit(builder, code, a.size));
}

static void *exit_through(void *code) {
  struct Counted {
    ~Counted() {
      destructors++;
    }
  } counted;
  ((relay)code)([] { pthread_exit(nullptr); });
  abort();
}

extern "C" void run_jit() {
  uint8_t *code = map_code(4096);
  for (uint8_t frame = 8; frame <= 40; frame += 32) {
    add_with_pad(code, frame);
    REQUIRE(throws_through((relay)code));
    pthread_t thread;
    REQUIRE(pthread_create(&thread, nullptr, exit_through, code) == 0);
    pthread_join(thread, nullptr);
    char name[16];
    REQUIRE(uncoil_jit_name(code, name, sizeof name, nullptr) == UNCOIL_OK);
    REQUIRE_OK(uncoil_jit_remove(code));
  }
  printf("%d cleanups, %d destructors\n", cleanups, destructors);
}
