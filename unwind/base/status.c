#include "uncoil/status.h"
#include "unwind/base/compiler.h"

PUBLIC const char *uncoil_status_text(uncoil_status status) {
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
  }
  return "unknown status";
}
