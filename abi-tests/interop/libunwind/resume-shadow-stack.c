// unw_resume pops exactly the shadow stack's entries for the frames that it leaves, so the library
// is marked as supporting one. This single-steps with a model of the CPU and of the kernel.
//
// REQUIRES: x86_64
// RUN: readelf --notes %ours | FileCheck %s
// RUN: %support/build-stepper %t.stepper.o
// RUN: %compile -O1 %s %t.stepper.o %link_ours -L%build -luncoil -Wl,-z,now -o %t && %on_ours %t

// CHECK: x86 feature: IBT, SHSTK

#include <sys/syscall.h>

#include "Inputs/unw.h"
#include "single-step.h"

enum { ENTRIES = 512 };
#define TOKEN_BIT (UINT64_C(1) << 63)

static uint64_t shadow[ENTRIES], *top;

/* Both instructions are F3, REX.W, 0F, an opcode and a register. */
static int emulate(greg_t *registers) {
  static const int by_encoding[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                    REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11};
  const uint8_t *code = (const uint8_t *)registers[REG_RIP];
  if (code[0] == 0x0f && code[1] == 0x05 && registers[REG_RAX] == SYS_rt_sigreturn) {
    REQUIRE(*top == ((uint64_t)(top + 1) | TOKEN_BIT));
    top++;
    /* The instruction after a system call gives no trap, so that of the context is done here. */
    emulate(((ucontext_t *)registers[REG_RSP])->uc_mcontext.gregs);
  }
  if (code[0] != 0xf3 || (code[1] & 0xfe) != 0x48 || code[2] != 0x0f ||
      (code[3] != 0x1e && code[3] != 0xae))
    return 0;
  greg_t *operand = &registers[by_encoding[(code[1] & 1) << 3 | (code[4] & 7)]];
  if (code[3] == 0x1e) /* rdsspq */
    *operand = (greg_t)top;
  else /* incsspq heeds only the low byte. */
    top += *operand & 0xff;
  registers[REG_RIP] += 5;
  return 1;
}

static void model(ucontext_t *context, enum step_event event) {
  greg_t *registers = context->uc_mcontext.gregs;
  if (event == STEP_FIRST)
    top = shadow + ENTRIES;
  if (event == STEP_INTO_HANDLER) {
    top--;
    *top = (uint64_t)(top + 1) | TOKEN_BIT;
  }
  if (event == STEP_CALL || event == STEP_INTO_HANDLER)
    *--top = *(uint64_t *)registers[REG_RSP];
  if (event == STEP_RETURN && top < shadow + ENTRIES)
    REQUIRE(*top++ == (uint64_t)registers[REG_RIP]);
  while (emulate(registers))
    continue;
  REQUIRE(top > shadow + 2 && top <= shadow + ENTRIES);
}

static void *target;
static int extra_bytes;

static void resume_at_target(void) {
  ucontext_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  REQUIRE(unw_init_local(&cursor, &context) == 0);
  while (register_of(&cursor, IP) != (uint64_t)target)
    REQUIRE(unw_step(&cursor) == 1);
  REQUIRE(unw_set_reg(&cursor, IP, (uint64_t)target + extra_bytes) == 0);
  unw_resume(&cursor);
  _exit(1);
}

static void on_fault(int number, siginfo_t *information, void *context) {
  (void)number, (void)information, (void)context;
  resume_at_target();
}

void fault(void);
__asm__(".text; fault: .cfi_startproc; ud2; nop; ret; .cfi_endproc");

static NOINLINE void descend(int frames, void (*action)(void)) {
  frames > 1 ? descend(frames - 1, action) : action();
  STAY();
}

static NOINLINE void leave(int frames, void (*action)(void)) {
  target = __builtin_return_address(0);
  descend(frames, action);
  STAY();
}

static void resume_elsewhere(void) {
  static uint64_t other_stack[8];
  ucontext_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  context.uc_mcontext.gregs[REG_RSP] = (greg_t)&other_stack[4];
  REQUIRE(unw_init_local(&cursor, &context) == 0 && unw_resume(&cursor) == E_BADFRAME);
}

/* Its own return is the check that the shadow stack is as it should be. */
static NOINLINE void leave_in_each_way(int frames) {
  leave(frames, resume_at_target);
  leave(2, fault);
  target = fault;
  extra_bytes = 2;
  fault();
  extra_bytes = 0;
}

int main(void) {
  sigaction(
      SIGILL,
      &(struct sigaction){.sa_sigaction = single_step_handler(on_fault), .sa_flags = SA_SIGINFO},
      NULL);
  single_step_begin(model);
  leave_in_each_way(256);
  resume_elsewhere();
  REQUIRE(single_step_end() > 1000 && top == shadow + ENTRIES - 1);
}
