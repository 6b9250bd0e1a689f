/* What the command knows of x86-64. */
#include "unwind/tools/cli/platform.h"

const char machine_name[] = "x86_64";

const char *register_name(uint64_t number) {
  static const char *const names[UNCOIL_REGISTER_COUNT] = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi",
                                                           "rbp", "rsp", "r8",  "r9",  "r10", "r11",
                                                           "r12", "r13", "r14", "r15", "rip"};
  return number < UNCOIL_REGISTER_COUNT ? names[number] : "an unknown register";
}

/* libgcc's entry points use __builtin_eh_return, so their prologues save rax and rdx as if they
   were callee-saved. Code that keeps scratch registers for any other reason keeps rcx too. */
bool is_saved_like_libgcc(register_set saved) {
  return (saved & ~REGISTER_BIT(UNCOIL_RIP)) ==
         (CALLEE_SAVED_REGISTERS | REGISTER_BIT(UNCOIL_RAX) | REGISTER_BIT(UNCOIL_RDX));
}
