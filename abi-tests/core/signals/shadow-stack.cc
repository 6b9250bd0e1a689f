// Landing pops exactly the shadow stack's entries for the frames that it leaves. Few kernels and
// CPUs can run one, so this single-steps with a model, which does what rdsspq and incsspq would
// and checks every return as the CPU would. Phase 2 refuses a frame that it contradicts.
//
// RUN: %support/build-stepper %t.stepper.o
// RUN: %cxx -O2 -fnon-call-exceptions %include %s %t.stepper.o %with_dropin -Wl,-z,now -o %t
// RUN: %t | FileCheck %s

// CHECK:      throw: 1 cleanups
// CHECK-NEXT: rethrow: 2 cleanups
// CHECK-NEXT: throw from a handler: 2 cleanups
// CHECK-NEXT: cancellation: 2 cleanups
// CHECK-NEXT: largest pops: 255 256 510 511
// CHECK-NEXT: with a forged return address: 2

#include <stdint.h>
#include <unwind.h>

#include "Inputs/unwinds.h"

// Beside each entry, where the ordinary stack has its twin.
static struct Entry { uint64_t value, slot; } entries[1024];
static int depth;
static uint64_t popped, largest_pop;

static uint64_t shadow[1025]; // What the program can read of it. It grows downwards.
static const uint64_t kTokenBit = uint64_t{1} << 63;

static uint64_t pointer() {
  return uint64_t(&shadow[1024 - depth]);
}

static void push(uint64_t value, uint64_t slot) {
  REQUIRE(depth < 1024);
  entries[depth++] = {value, slot};
  shadow[1024 - depth] = value;
}

// Both instructions are F3, REX.W, 0F, an opcode and a register.
static bool emulate(greg_t *registers) {
  static const int by_encoding[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                    REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15};
  const auto *code = reinterpret_cast<const uint8_t *>(registers[REG_RIP]);
  if (code[0] != 0xf3 || (code[1] & 0xfe) != 0x48 || code[2] != 0x0f)
    return false;
  greg_t &operand = registers[by_encoding[(code[1] & 1) << 3 | (code[4] & 7)]];
  if (code[3] == 0x1e && (code[4] & 0xf8) == 0xc8) { // rdsspq
    operand = pointer();
    popped = 0;
  } else if (code[3] == 0xae && (code[4] & 0xf8) == 0xe8) { // incsspq heeds only the low byte.
    depth -= operand & 0xff;
    popped += operand & 0xff;
    REQUIRE(depth >= 0);
  } else {
    return false;
  }
  registers[REG_RIP] += 5;
  return true;
}

static void model(ucontext_t *context, step_event event) {
  greg_t *registers = context->uc_mcontext.gregs;
  const uint64_t sp = registers[REG_RSP];
  if (event == STEP_FIRST)
    depth = 0;
  if (event == STEP_INTO_HANDLER) // The kernel pushes a token, then the trampoline's address.
    push(pointer() | kTokenBit, sp + 8);
  if (event == STEP_CALL || event == STEP_INTO_HANDLER)
    push(*reinterpret_cast<uint64_t *>(sp), sp);
  if (event == STEP_RETURN && depth > 0)
    REQUIRE(entries[--depth].value == uint64_t(registers[REG_RIP]));

  // A pad that only calls _Unwind_Resume never returns, so check each landing as it happens: the
  // entries just popped are dead on the ordinary stack, and the one left on top is not.
  static uint64_t last_sp;
  if (popped != 0 && sp > last_sp) {
    REQUIRE(entries[depth].slot < sp && (depth == 0 || entries[depth - 1].slot >= sp));
    largest_pop = popped > largest_pop ? popped : largest_pop;
    popped = 0;
  }
  REQUIRE(depth == 0 || entries[depth - 1].slot >= sp);
  last_sp = sp;
  while (emulate(registers))
    continue;
}

static int frames_below;

static uint64_t largest_pop_through(int frames) {
  const Action action = [] { plain_frames(frames_below, throw_now); };
  frames_below = frames;
  frame_that_catches(action); // Warm, so that the unwinder's own frames are always the same.
  largest_pop = 0;
  step_through_throw(model, action);
  return largest_pop;
}

// A frame that returns to another call in its caller than the one that it came from.
extern "C" void call_twice(void (*)());
extern "C" char second_return[];
asm(".text; call_twice: .cfi_startproc; push %rdi; .cfi_def_cfa_offset 16; call *%rdi\n"
    "jmp 1f; call *(%rsp); second_return: 1: pop %rdi; .cfi_def_cfa_offset 8; ret; .cfi_endproc");

static int forged_result;

__attribute__((noinline)) static void raise_with_forged_return() {
  static _Unwind_Exception exception;
  exception.exception_class = 1;
  void *volatile *slot = static_cast<void **>(__builtin_dwarf_cfa()) - 1;
  void *const genuine = *slot;
  *slot = second_return;
  forged_result = _Unwind_RaiseException(&exception);
  *slot = genuine;
}

static void forge() {
  try {
    call_twice(raise_with_forged_return);
  } catch (...) {
    forged_result = -1;
  }
  throw_now();
}

int main() {
  throw_on_faults();
  printf("throw: %d cleanups\n",
         step_through_throw(model, [] { frame_with_cleanup(2, throw_now); }));
  printf("rethrow: %d cleanups\n",
         step_through_throw(model, [] { frame_that_rethrows(2, throw_now); }));
  printf("throw from a handler: %d cleanups\n",
         step_through_throw(model, [] { frame_with_cleanup(2, fault); }));
  printf("cancellation: %d cleanups\n", step_through_cancellation(model));

  const int others = int(largest_pop_through(2)) - 2;
  printf("largest pops:");
  static const int counts[] = {255, 256, 510, 511};
  for (int count : counts)
    printf(" %lu", largest_pop_through(count - others));
  puts("");
  step_through_throw(model, forge);
  printf("with a forged return address: %d\n", forged_result);
}
