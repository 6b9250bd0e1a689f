/* What the command knows of AArch64. */
#include "unwind/tools/cli/platform.h"

const char machine_name[] = "aarch64";

const char *register_name(uint64_t number) {
  static const char names[UNCOIL_REGISTER_COUNT][4] = {
      "x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",  "x10",
      "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
      "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp",  "pc",
      "d8",  "d9",  "d10", "d11", "d12", "d13", "d14", "d15"};
  return number < UNCOIL_REGISTER_COUNT ? names[number] : "an unknown register";
}

/* libgcc's entry points use __builtin_eh_return, so their prologues save x0 to x3 as if they were
   callee-saved. Code that keeps scratch registers for any other reason keeps x4 too. */
bool is_saved_like_libgcc(register_set saved) {
  enum { PAD_REGISTERS = 0xf };
  return saved == (CALLEE_SAVED_REGISTERS | PAD_REGISTERS);
}
