#include "unwind/core/base/status_text.h"

NOINLINE const char *status_text(uncoil_status status) {
  switch (status) {
  case UNCOIL_OK:
    return "no error";
  case UNCOIL_END_OF_STACK:
    return "end of the stack";
  case UNCOIL_NO_TABLE:
    return "no unwind table covers the address";
  case UNCOIL_NO_RULES:
    return "the unwind table has no rule for the caller's frame";
  case UNCOIL_BAD_TABLE:
    return "malformed unwind table";
  case UNCOIL_BAD_EXPRESSION:
    return "malformed or endless DWARF expression";
  case UNCOIL_BAD_LSDA:
    return "malformed call-site table";
  case UNCOIL_BAD_ADDRESS:
    return "the return address points at nothing";
  case UNCOIL_UNREADABLE_MEMORY:
    return "a rule points at unreadable memory";
  case UNCOIL_REGISTER_LOST:
    return "a rule needs a register that was not preserved";
  case UNCOIL_NO_PROGRESS:
    return "the frames go round in a circle";
  case UNCOIL_PROVIDER_FAILED:
    return "the frame provider failed or cannot be called";
  case UNCOIL_INVALID_ARGUMENT:
    return "invalid argument";
  case UNCOIL_NO_MEMORY:
    return "out of memory";
  case UNCOIL_OVERLAP:
    return "the range overlaps registered code";
  case UNCOIL_OFFSET_OUT_OF_ORDER:
    return "a code offset is out of order";
  case UNCOIL_OFFSET_OUT_OF_RANGE:
    return "a code offset is outside the function";
  case UNCOIL_UNKNOWN_REGISTER:
    return "unknown or unsuitable register";
  case UNCOIL_BAD_FRAME_SHAPE:
    return "impossible change to the frame's shape";
  case UNCOIL_NOT_REGISTERED:
    return "no registered code is at the address";
  }
  return "unknown status";
}

PUBLIC const char *uncoil_status_text(uncoil_status status) {
  return status_text(status);
}
