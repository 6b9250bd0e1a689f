/* Succeeds if one step from main reaches its caller, by either libunwind's interface. */
#define UNW_LOCAL_ONLY
#include <libunwind.h>

int main(void) {
  unw_context_t context;
  unw_cursor_t cursor;
  unw_word_t address = 0;
  unw_getcontext(&context);
  if (unw_init_local(&cursor, &context) == 0 && unw_step(&cursor) > 0)
    unw_get_reg(&cursor, UNW_REG_IP, &address);
  return address != (unw_word_t)__builtin_return_address(0);
}
