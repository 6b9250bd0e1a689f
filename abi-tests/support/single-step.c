#include "single-step.h"

#include <stdbool.h>
#include <stdint.h>

#include "require.h"

enum { TRAP_FLAG = 0x100, RED_ZONE = 128, SCRIBBLED_BYTES = 2048 };

static step_observer *volatile observer;
static enum step_event next_event;
static volatile long steps;

__attribute__((visibility("hidden"))) signal_handler *single_step_target;
__attribute__((visibility("hidden"))) signal_handler single_step_entry;
__asm__(".pushsection .text\n"
        "single_step_entry: .cfi_startproc\n"
        "  int3\n"
        "  jmp *single_step_target(%rip)\n"
        "  .cfi_endproc\n"
        ".popsection");

static enum step_event effect_of(const uint8_t *code) {
  if (code[0] == 0x0f && code[1] == 0x05) /* syscall */
    code += 2;
  while ((code[0] & 0xf0) == 0x40 || memchr("\x2e\x3e\x66\x67\xf2\xf3", code[0], 6) != NULL)
    code++;
  if (code[0] == 0xe8 || (code[0] == 0xff && (code[1] & 0x38) == 0x10))
    return STEP_CALL;
  return code[0] == 0xc3 ? STEP_RETURN : STEP_PLAIN;
}

static void on_trap(int number, siginfo_t *information, void *data) {
  (void)number, (void)information;
  ucontext_t *context = data;
  greg_t *registers = context->uc_mcontext.gregs;
  registers[REG_EFL] &= ~TRAP_FLAG;
  if (observer == NULL)
    return;
  registers[REG_EFL] |= TRAP_FLAG;
  memset((char *)registers[REG_RSP] - RED_ZONE - SCRIBBLED_BYTES, 0xa5, SCRIBBLED_BYTES);
  const bool entered_handler = registers[REG_RIP] == (greg_t)single_step_entry + 1;
  observer(context, entered_handler ? STEP_INTO_HANDLER : next_event);
  next_event = effect_of((const uint8_t *)registers[REG_RIP]);
  steps++;
}

void single_step_begin(step_observer *new_observer) {
  static char trap_stack[1 << 17];
  const stack_t stack = {.ss_sp = trap_stack, .ss_size = sizeof trap_stack};
  const struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  REQUIRE(sigaltstack(&stack, NULL) == 0 && sigaction(SIGTRAP, &action, NULL) == 0);
  steps = 0;
  next_event = STEP_FIRST;
  observer = new_observer;
  __asm__ volatile("int3" ::: "memory");
}

long single_step_end(void) {
  observer = NULL;
  return steps;
}

signal_handler *single_step_handler(signal_handler *handler) {
  single_step_target = handler;
  return single_step_entry;
}
