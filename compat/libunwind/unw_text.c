/* Names for registers and errors. Programs print and compare them, so they are the API's own. */
#include "compat/libunwind/unw_abi.h"

PUBLIC const char *_Ux86_64_regname(int number) {
  static const char names[][4] = {"RAX", "RDX", "RCX", "RBX", "RSI", "RDI", "RBP", "RSP", "R8",
                                  "R9",  "R10", "R11", "R12", "R13", "R14", "R15", "RIP"};
  return (uint32_t)number < COUNT_OF(names) ? names[number] : "???";
}

PUBLIC const char *_Ux86_64_strerror(int error) {
  static const char *const texts[] = {
      [UNW_ESUCCESS] = "no error",
      [UNW_EUNSPEC] = "unspecified (general) error",
      [UNW_ENOMEM] = "out of memory",
      [UNW_EBADREG] = "bad register number",
      [UNW_EREADONLYREG] = "attempt to write read-only register",
      [UNW_ESTOPUNWIND] = "stop unwinding",
      [UNW_EINVALIDIP] = "invalid IP",
      [UNW_EBADFRAME] = "bad frame",
      [UNW_EINVAL] = "unsupported operation or bad value",
      [UNW_EBADVERSION] = "unwind info has unsupported version",
      [UNW_ENOINFO] = "no unwind info found",
  };
  const uint32_t index = -(uint32_t)error;
  return index < COUNT_OF(texts) ? texts[index] : "invalid error code";
}
