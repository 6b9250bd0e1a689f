/* Errors. Programs print and compare their texts, so those are the API's own. */
#include "compat/libunwind/cursor.h"

int error_of(uncoil_status status) {
  switch (status) {
  case UNCOIL_NO_TABLE:
  case UNCOIL_NO_RULES:
    return -UNW_ENOINFO;
  case UNCOIL_BAD_TABLE:
  case UNCOIL_BAD_EXPRESSION:
    return -UNW_EINVAL;
  case UNCOIL_BAD_ADDRESS:
    return -UNW_EINVALIDIP;
  case UNCOIL_REGISTER_LOST:
    return -UNW_EBADREG;
  case UNCOIL_UNREADABLE_MEMORY:
  case UNCOIL_NO_PROGRESS:
    return -UNW_EBADFRAME;
  default:
    return -UNW_EUNSPEC;
  }
}

PUBLIC const char *unw_strerror(int error) {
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
