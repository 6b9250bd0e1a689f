// Generated code cleans up and catches. In a linked program the system's libgcc drives
// pthread_exit, so that run also shows that it can read our tables and call our personality.
// RUN: %cxx -O1 -pthread %include %s %link -o %t
// RUN: %unwound %t | FileCheck %s --match-full-lines
// RUN: %preloaded %t | FileCheck %s --match-full-lines
// RUN: %unwound UNCOIL_CACHE=off %t | FileCheck %s --match-full-lines
#include "Inputs/generated.h"

#include <cxxabi.h>
#include <exception>
#include <initializer_list>
#include <pthread.h>
#include <unwind.h>

extern "C" void __gxx_personality_v0();
extern "C" void __gcc_personality_v0();

static void report_catch(_Unwind_Exception *exception) {
  abi::__cxa_begin_catch(exception);
  printf("catch ");
  abi::__cxa_end_catch();
}

static void report_cleanup(_Unwind_Exception *, uint64_t rbx) {
  printf("cleanup(%lu) ", rbx);
}

// Calls its first argument within the pad's range, and then its second outside it.
using Guarded = void (*)(void (*inside)(), void (*outside)());
static const void *latest_pad;

static Guarded generate(uncoil_pad_kind kind, void (*adjust)(uncoil_jit_builder *) = nullptr) {
  assembler a = {map_code(4096), 0};
  uncoil_jit_builder *b = uncoil_jit_begin("guarded");
  uncoil_jit_push(b, EMIT(&a, "\x53"), UNCOIL_RBX);
  uncoil_jit_allocate(b, EMIT(&a, "\x56"), 8); // push %rsi
  uncoil_jit_allocate(b, EMIT(&a, "\x56"), 8);
  const size_t begin = EMIT(&a, "\xbb\x07\x00\x00\x00"); // mov $7, %ebx
  const size_t end = EMIT(&a, "\xff\xd7");               // call *%rdi
  const size_t epilogue = EMIT(&a, "\xff\x14\x24");      // call *(%rsp)
  uncoil_jit_begin_epilogue(b);
  uncoil_jit_allocate(b, EMIT(&a, "\x48\x83\xc4\x10"), -16);
  uncoil_jit_pop(b, EMIT(&a, "\x5b"), UNCOIL_RBX);
  const size_t pad = EMIT(&a, "\xc3");
  uncoil_jit_end_epilogue(b, pad);

  EMIT(&a, "\x48\x89\xc7\x85\xd2\x74\x0e"); // mov %rax, %rdi; test %edx, %edx; jz cleanup
  emit_call(&a, (uintptr_t)report_catch);
  const uint8_t jump_back[] = {0xeb, static_cast<uint8_t>(epilogue - a.size - 2)};
  emit(&a, jump_back, sizeof jump_back);
  EMIT(&a, "\x48\x89\xde\x48\x89\xc3"); // cleanup: mov %rbx, %rsi; mov %rax, %rbx
  emit_call(&a, (uintptr_t)report_cleanup);
  EMIT(&a, "\x48\x89\xdf"); // mov %rbx, %rdi
  emit_call(&a, (uintptr_t)_Unwind_Resume);

  uncoil_jit_landing_pad(b, begin, end, pad, kind);
  if (adjust != nullptr)
    adjust(b);
  REQUIRE_OK(uncoil_jit_commit(b, a.code, a.size));
  latest_pad = a.code + pad;
  return (Guarded)a.code;
}

static void nothing() {}

static void throw_foreign() {
  static _Unwind_Exception exception;
  exception.exception_class = 1;
  exception.exception_cleanup = [](auto, auto) { printf("deleted "); };
  _Unwind_RaiseException(&exception);
  abort();
}

static void attempt(const char *what, Guarded function, void (*inside)(), void (*outside)()) {
  printf("%s: ", what);
  try {
    function(inside, outside);
    puts("returned");
  } catch (...) {
    printf("passed ");
  }
  REQUIRE(std::uncaught_exceptions() == 0);
}

static void exit_through(Guarded function) {
  const auto body = [](void *function) -> void * {
    struct Outer {
      ~Outer() {
        puts("exited");
      }
    } outer;
    ((Guarded)function)([] { pthread_exit(nullptr); }, nothing);
    abort();
  };
  printf("exit: ");
  pthread_t thread;
  REQUIRE(pthread_create(&thread, nullptr, body, (void *)function) == 0);
  pthread_join(thread, nullptr);
}

static void exercise(const char *title, Guarded function) {
  printf("%s\n", title);
  attempt("c++", function, throw_42, nothing);
  attempt("foreign", function, throw_foreign, nothing);
  attempt("outside", function, nothing, throw_42);
}

static bool only_foreign(_Unwind_Exception *exception, const void *pad) {
  REQUIRE(pad == latest_pad);
  return exception->exception_class == 1;
}

static _Unwind_Reason_Code watcher(int, _Unwind_Action actions, uint64_t, _Unwind_Exception *,
                                   _Unwind_Context *context) {
  printf("%s(%d) ", (const char *)_Unwind_GetLanguageSpecificData(context), actions);
  return _URC_CONTINUE_UNWIND;
}

int main() {
  Guarded function = generate(UNCOIL_PAD_CLEANUP);
  exercise("cleanup", function);
  exit_through(function);
  // CHECK:      cleanup
  // CHECK-NEXT: c++: cleanup(7) passed foreign: cleanup(7) passed deleted outside: passed exit: cleanup(7) exited

  function = generate(UNCOIL_PAD_CATCH);
  exercise("catch", function);
  exit_through(function);
  // CHECK-NEXT: catch
  // CHECK-NEXT: c++: catch returned
  // CHECK-NEXT: foreign: catch deleted returned
  // CHECK-NEXT: outside: passed exit: exited

  function = generate(UNCOIL_PAD_CATCH_OR_CLEANUP,
                      [](auto *builder) { uncoil_jit_set_catch_filter(builder, only_foreign); });
  exercise("filtered", function);
  exit_through(function);
  // CHECK-NEXT: filtered
  // CHECK-NEXT: c++: cleanup(7) passed foreign: catch deleted returned
  // CHECK-NEXT: outside: passed exit: cleanup(7) exited

  exercise("C++ personality", generate(UNCOIL_PAD_CATCH_OR_CLEANUP, [](auto *builder) {
             uncoil_jit_set_personality(builder, __gxx_personality_v0, nullptr);
           }));
  // CHECK-NEXT: C++ personality
  // CHECK-NEXT: c++: catch returned
  // CHECK-NEXT: foreign: catch deleted returned
  // CHECK-NEXT: outside: passed C personality

  exercise("C personality", generate(UNCOIL_PAD_CLEANUP, [](auto *builder) {
             uncoil_jit_set_personality(builder, __gcc_personality_v0, nullptr);
           }));
  // CHECK-NEXT: c++: cleanup(7) passed foreign: cleanup(7) passed deleted outside: passed own(1) own(2)

  uint8_t *code = map_code(4096);
  uncoil_jit_builder *builder = describe_relay("watched", 8);
  uncoil_jit_set_personality(builder, (void (*)())watcher, "own");
  REQUIRE_OK(uncoil_jit_commit(builder, code, RELAY_BYTES));
  REQUIRE(throws_through(write_relay(code, 8)));
  puts("");

  // To the C++ personality, a pad that catches looks like `catch (...)`.
  for (uncoil_pad_kind kind : {UNCOIL_PAD_CATCH, UNCOIL_PAD_CATCH_OR_CLEANUP})
    exit_through(generate(kind, [](auto *builder) {
      uncoil_jit_set_personality(builder, __gxx_personality_v0, nullptr);
    }));
  // CHECK-NEXT: exit: exited
  // CHECK-NEXT: exit: cleanup(7) exited
}
