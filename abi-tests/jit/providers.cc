// A provider serves throws, backtraces and cancellation, in the place of tables and guesses.
// RUN: %cxx -O1 -pthread %include %s %link -o %t
// RUN: %preloaded %t | FileCheck %s --match-full-lines
// RUN: %preloaded UNCOIL_CACHE=off %t | FileCheck %s --match-full-lines
#include "Inputs/generated.h"

#include <execinfo.h>
#include <noisy.h>
#include <pthread.h>
#include <unistd.h>
#include <unwind.h>

// Calls `callee` on the stack that ends at `top`, where it leaves the old %rsp. It lies in this
// program, under a table that says that the stack ends here.
extern "C" void on_stack(void (*callee)(), void *top);
extern "C" const char on_stack_end[];
asm(".text\n"
    "on_stack:\n"
    "  .cfi_startproc; .cfi_undefined rip\n"
    "  push %rbx; xor %ebx, %ebx\n"
    "  mov %rsp, -16(%rsi); lea -16(%rsi), %rsp\n"
    "  call *%rdi\n"
    "  pop %rsp; pop %rbx; ret\n"
    "  .cfi_endproc\n"
    "on_stack_end:");

enum class Mode { WORK, FAIL, CLAIM_NO_TABLE, FORGET_RSP, END, CIRCLE, READ_NOTHING };
static Mode mode;

static uncoil_status step(void *data, const uncoil_provider_frame *frame,
                          uncoil_registers *caller) {
  const uint64_t *own = frame->registers->value;
  switch (*static_cast<Mode *>(data)) {
  case Mode::FAIL:
    return UNCOIL_PROVIDER_FAILED;
  case Mode::CLAIM_NO_TABLE:
    return UNCOIL_NO_TABLE;
  case Mode::END:
    return UNCOIL_END_OF_STACK;
  case Mode::CIRCLE:
    caller->value[UNCOIL_RSP] = own[UNCOIL_RSP];
    [[fallthrough]];
  case Mode::FORGET_RSP:
    caller->value[UNCOIL_RIP] = own[UNCOIL_RIP];
    return UNCOIL_OK;
  default:
    break;
  }
  uint64_t old_rsp, pushed[2];
  if (!frame->read(frame->memory, mode == Mode::WORK ? own[UNCOIL_RSP] : 8, &old_rsp, 8) ||
      !frame->read(frame->memory, old_rsp, pushed, sizeof pushed))
    return UNCOIL_UNREADABLE_MEMORY;
  caller->value[UNCOIL_RBX] = pushed[0];
  caller->value[UNCOIL_RIP] = pushed[1];
  caller->value[UNCOIL_RSP] = old_rsp + sizeof pushed;
  return UNCOIL_OK;
}

static const uncoil_provider provider = {sizeof provider, &mode, step, nullptr};
enum { STACK_BYTES = 1 << 18 };
static uint8_t *other_stack;

static void switch_and_call(void (*callee)()) {
  Noisy noisy{"outer"};
  on_stack(callee, other_stack + STACK_BYTES);
}

static void count_frames() {
  void *ours[32], *glibcs[32];
  const int count = uncoil_backtrace(ours, 32);
  REQUIRE(backtrace(glibcs, 32) == count && ours[count - 1] == glibcs[count - 1]);
  int claimed = 0;
  for (int i = 0; i < count; i++)
    claimed += ours[i] > (void *)on_stack && ours[i] < on_stack_end;
  printf("%d in the range, %s\n", claimed, count > 4 ? "and more beyond" : "and none beyond");
}

static void raise_foreign() {
  _Unwind_Exception exception = {};
  printf("raise: %d\n", _Unwind_RaiseException(&exception));
}

static void *wait_for_cancellation(void *) {
  switch_and_call([] {
    Noisy noisy{"inner"};
    pthread_cancel(pthread_self());
    pause();
  });
  abort();
}

// A sample of both stacks, unwound after they have been overwritten.
static struct Sample {
  uncoil_registers registers;
  struct {
    uint64_t address;
    uint8_t bytes[256];
  } parts[2];
} sample;

static void take_sample() {
  uncoil_cursor cursor;
  REQUIRE_OK(uncoil_cursor_init(&cursor));
  REQUIRE_OK(uncoil_cursor_step(&cursor));
  sample.registers = *uncoil_cursor_registers(&cursor);
  const uint64_t *top = (const uint64_t *)uncoil_cursor_sp(&cursor);
  sample.parts[0].address = (uintptr_t)top;
  memcpy(sample.parts[0].bytes, top, sizeof *top);
  sample.parts[1].address = *top;
  memcpy(sample.parts[1].bytes, (const void *)*top, sizeof sample.parts[1].bytes);
}

static bool read_sample(void *, uint64_t address, void *out, size_t size) {
  for (const auto &part : sample.parts)
    if (address >= part.address && address + size <= part.address + sizeof part.bytes)
      return memcpy(out, part.bytes + (address - part.address), size);
  return false;
}

static void unwind_sample() {
  on_stack(take_sample, other_stack + STACK_BYTES);
  memset(other_stack, 0, STACK_BYTES);
  const uncoil_target target = {sizeof target, nullptr, read_sample, nullptr, nullptr};
  uncoil_cursor cursor;
  REQUIRE_OK(uncoil_cursor_init_target(&cursor, &sample.registers, &target));
  REQUIRE_OK(uncoil_cursor_step(&cursor));
  REQUIRE(uncoil_cursor_found_by(&cursor) == UNCOIL_FOUND_BY_PROVIDER);
  REQUIRE(uncoil_cursor_sp(&cursor) == sample.parts[1].address + 16);
}

static void over_a_built_function() {
  uint8_t *code = map_code(4096);
  const relay function = add_relay(code, "built", 8);
  function(print_stack);
  mode = Mode::END;
  uncoil_provider named = provider;
  named.name = [](void *, const uncoil_registers *) { return "by-callback"; };
  REQUIRE_OK(uncoil_jit_add_provider(code, 4096, "range", &named));
  function(print_stack);
  REQUIRE_OK(uncoil_jit_remove_provider(code));
  function(print_stack);
}

int main() {
  other_stack = map_code(STACK_BYTES);
  switch_and_call(print_stack); // So that the table's site is cached.
  // CHECK:      - (end of the stack)
  // CHECK-NEXT: ~outer
  const size_t size = on_stack_end - (const char *)on_stack;
  REQUIRE_OK(uncoil_jit_add_provider((void *)on_stack, size, "switch", &provider));
  switch_and_call(print_stack);
  // CHECK-NEXT: - switch - (end of the stack)
  // CHECK-NEXT: ~outer
  switch_and_call(count_frames);
  // CHECK-NEXT: 1 in the range, and more beyond
  // CHECK-NEXT: ~outer
  REQUIRE(throws_through(switch_and_call));
  // CHECK-NEXT: ~outer
  unwind_sample();

  pthread_t thread;
  void *result;
  REQUIRE(pthread_create(&thread, nullptr, wait_for_cancellation, nullptr) == 0);
  REQUIRE(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
  // CHECK-NEXT: ~inner
  // CHECK-NEXT: ~outer

  for (int i = (int)Mode::FAIL; i <= (int)Mode::READ_NOTHING; i++) {
    mode = (Mode)i;
    on_stack(print_stack, other_stack + STACK_BYTES);
    on_stack(raise_foreign, other_stack + STACK_BYTES);
  }
  // CHECK-NEXT: - switch (the frame provider failed or cannot be called)
  // CHECK-NEXT: raise: 3
  // CHECK-NEXT: - switch (the frame provider failed or cannot be called)
  // CHECK-NEXT: raise: 3
  // CHECK-NEXT: - switch (the frame provider failed or cannot be called)
  // CHECK-NEXT: raise: 3
  // CHECK-NEXT: - switch (end of the stack)
  // CHECK-NEXT: raise: 5
  // CHECK-NEXT: - switch (the frames go round in a circle)
  // CHECK-NEXT: raise: 3
  // CHECK-NEXT: - switch (the frame provider failed or cannot be called)
  // CHECK-NEXT: raise: 3

  REQUIRE_OK(uncoil_jit_remove_provider((void *)on_stack));
  on_stack(print_stack, other_stack + STACK_BYTES);
  // CHECK-NEXT: - (end of the stack)

  over_a_built_function();
  // CHECK-NEXT: - built - (end of the stack)
  // CHECK-NEXT: - by-callback (end of the stack)
  // CHECK-NEXT: - built - (end of the stack)
}
