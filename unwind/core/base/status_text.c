#include "unwind/core/base/message.h"

NOINLINE const char *status_text(uncoil_status status) {
  /* Not pointers, each of which the loader would have to relocate. */
  static const char texts[][53] = {
      [UNCOIL_OK] = "no error",
      [UNCOIL_END_OF_STACK] = "end of the stack",
      [UNCOIL_NO_TABLE] = "no unwind table covers the address",
      [UNCOIL_NO_RULES] = "the unwind table has no rule for the caller's frame",
      [UNCOIL_BAD_TABLE] = "malformed unwind table",
      [UNCOIL_BAD_EXPRESSION] = "malformed or endless DWARF expression",
      [UNCOIL_BAD_LSDA] = "malformed call-site table",
      [UNCOIL_BAD_ADDRESS] = "the return address points at nothing",
      [UNCOIL_UNREADABLE_MEMORY] = "a rule points at unreadable memory",
      [UNCOIL_REGISTER_LOST] = "a rule needs a register that was not preserved",
      [UNCOIL_NO_PROGRESS] = "the frames go round in a circle",
      [UNCOIL_PROVIDER_FAILED] = "the frame provider failed or cannot be called",
      [UNCOIL_INVALID_ARGUMENT] = "invalid argument",
      [UNCOIL_NO_MEMORY] = "out of memory",
      [UNCOIL_OVERLAP] = "the range overlaps registered code",
      [UNCOIL_OFFSET_OUT_OF_ORDER] = "a code offset is out of order",
      [UNCOIL_OFFSET_OUT_OF_RANGE] = "a code offset is outside the function",
      [UNCOIL_UNKNOWN_REGISTER] = "unknown or unsuitable register",
      [UNCOIL_BAD_FRAME_SHAPE] = "impossible change to the frame's shape",
      [UNCOIL_NOT_REGISTERED] = "no registered code is at the address",
  };
  return (size_t)status < COUNT_OF(texts) ? texts[status] : "unknown status";
}

PUBLIC const char *uncoil_status_text(uncoil_status status) {
  return status_text(status);
}
