// A throw through a sound stack makes no system call, first or warm, on any stack: a filter kills the
// process for any. Each case is a process of its own, so that its first throw is the very first.
//
// REQUIRES: x86_64, glibc, static-libs
// RUN: %plugin -o %t.so
// RUN: %cxx -O2 %include %s %with_dropin -pthread -o %t
// RUN: %cxx -O2 -fno-omit-frame-pointer %include %s %link -pthread -o %t.pointers
// RUN: for case in main thread fiber fiber-on-thread signal-stack huge-frame huge-frame-on-fiber \
// RUN:     no-handler stack-below stack-above other-code generated-c++; do \
// RUN:   %t $case %t.so && %t.pointers $case %t.so || exit; \
// RUN: done
// RUN: %cxx -O2 -static -w %include %s %static_link -pthread -o %t.static && %t.static fiber

#include <alloca.h>
#include <pthread.h>
#include <stdlib.h>
#include <string>
#include <unwind.h>

#include "Inputs/fiber.h"
#include "Inputs/other-code.h"
#include "sandbox.h"

static int cleanups;
static volatile size_t frame_bytes = 70000;

[[gnu::noinline]] static void descend(int depth) {
  struct Cleanup {
    ~Cleanup() {
      cleanups++;
    }
  } cleanup;
  char fixed[9000];
  asm volatile("" ::"r"(fixed), "r"(alloca(depth == 3 ? frame_bytes : 8)) : "memory");
  if (depth == 1)
    throw std::string();
  descend(depth - 1);
}

static void throw_from_depth() {
  descend(5);
}

[[gnu::noinline]] static _Unwind_Reason_Code raise_from_depth(int depth) {
  static _Unwind_Exception exception;
  char fixed[9000];
  const _Unwind_Reason_Code code =
      depth > 1 ? raise_from_depth(depth - 1) : _Unwind_RaiseException(&exception);
  asm volatile("" ::"r"(fixed) : "memory");
  return code;
}

// Calls `thrower` four times, and ends the process.
static void confine_and_catch(void (*thrower)()) {
  void *volatile block = malloc(100000); // The C++ runtime will allocate.
  free(block);
  ENTER_SANDBOX(SANDBOX_KILL, ALLOW_CALL(exit_group));
  for (volatile int round = 0; round < 4; round = round + 1) {
    try {
      thrower();
    } catch (const std::string &) {
    }
  }
  _exit(cleanups == 4 * 5 ? 0 : 1);
}

static void on_this_stack() {
  confine_and_catch(throw_from_depth);
}

static void on_fiber() {
  Stack(1 << 20).run(on_this_stack);
}

static void on_thread(void (*body)()) {
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 64 << 20);
  const auto start = [](void *function) -> void * {
    reinterpret_cast<void (*)()>(function)();
    return nullptr;
  };
  pthread_create(&thread, &attributes, start, reinterpret_cast<void *>(body));
  pthread_join(thread, nullptr);
}

// Its table covers the instruction, so the handler's throw can leave it.
extern "C" void fault();
asm(".pushsection .text\nfault: .cfi_startproc; ud2; .cfi_endproc\n.popsection");

// Calls a function on another stack, and leaves a frame pointer to lead back.
extern "C" void call_on_stack(void (*function)(), char *top);
asm(".pushsection .text\ncall_on_stack: .cfi_startproc; push %rbp; .cfi_def_cfa_offset 16;"
    ".cfi_offset 6, -16; mov %rsp, %rbp; .cfi_def_cfa_register 6; mov %rsi, %rsp; call *%rdi; ud2;"
    ".cfi_endproc\n.popsection");

// A generated function with C++'s personality and a cleanup, all in memory that no module holds.
extern "C" void __gxx_personality_v0();
static void (*generate_with_cleanup())(void (*)()) {
  auto *pages = static_cast<uint8_t *>(mmap(nullptr, 3 * 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
                                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  uint8_t *const lsda = pages + 4096, *const got = pages + 2 * 4096;
  // push %rax; call *%rdi; ud2; PAD: mov %rax, %rdi; call *resume(%rip)
  const uint8_t code[] = {0x50, 0xff, 0xd7, 0x0f, 0x0b, 0x48, 0x89,
                          0xc7, 0xff, 0x15, 0xfa, 0x1f, 0,    0};
  const uint8_t call_sites[] = {0xff, 0xff, 1, 8, 0, 3, 5, 0, 5, 9, 0, 0};
  void *const functions[] = {reinterpret_cast<void *>(__gxx_personality_v0),
                             reinterpret_cast<void *>(_Unwind_Resume)};
  memcpy(pages, code, sizeof code);
  memcpy(lsda, call_sites, sizeof call_sites);
  memcpy(got, functions, sizeof functions);
  static struct [[gnu::packed]] {
    uint8_t cie[18] = {32, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'P', 'L', 0, 1, 0x78, 16, 10, 0x80};
    void *personality;
    uint8_t rest_of_cie[10] = {0, 0x0c, 7, 8, 0x90, 1};
    uint32_t length = 32, cie_distance = 40;
    void *start;
    uint64_t size = sizeof code + 1;
    uint8_t augmentation_size = 8;
    void *lsda;
    uint8_t rules[3] = {0x41, 0x0e, 16};
    uint32_t terminator = 0;
  } table;
  table.personality = got;
  table.start = pages;
  table.lsda = lsda;
  __register_frame(&table);
  return reinterpret_cast<void (*)(void (*)())>(pages);
}

int main(int, char **argv) {
  const std::string name = argv[1];
  if (name == "main") {
    on_this_stack();
  } else if (name == "thread") {
    on_thread(on_this_stack);
  } else if (name == "fiber") {
    on_fiber();
  } else if (name == "fiber-on-thread") {
    on_thread(on_fiber);
  } else if (name == "signal-stack") {
    static const Stack stack(1 << 20);
    stack.handle(SIGILL, [](int, siginfo_t *, void *) { throw_from_depth(); });
    Stack(1 << 20).run([] { confine_and_catch(fault); });
  } else if (name == "huge-frame") {
    frame_bytes = 40 << 20;
    on_thread(on_this_stack);
  } else if (name == "huge-frame-on-fiber") {
    frame_bytes = 40 << 20;
    Stack(64 << 20).run(on_this_stack);
  } else if (name == "no-handler") {
    Stack(1 << 20).run([] {
      ENTER_SANDBOX(SANDBOX_KILL, ALLOW_CALL(exit_group));
      _exit(raise_from_depth(5) == _URC_END_OF_STACK ? 0 : 1);
    });
  } else if (name == "stack-below" || name == "stack-above") {
    static const Stack stacks[] = {Stack(64 << 20), Stack(64 << 20)};
    static const Stack &other = stacks[name == "stack-below"];
    stacks[name == "stack-above"].run(
        [] { confine_and_catch([] { call_on_stack(throw_from_depth, other.low + (1 << 20)); }); });
  } else if (name == "other-code") {
    plugin = new Plugin(argv[2]);
    generated = new Generated;
    generated->define();
    confine_and_catch([] { catch_through_other_code(throw_from_depth); });
  } else {
    static const auto function = generate_with_cleanup();
    confine_and_catch([] { function(throw_from_depth); });
  }
  return 1;
}
