// Valid as C11 and as C++11. The test includes the headers, in several orders.
#ifdef FIRST
#include FIRST
#include SECOND
#else
#include <unwind.h>
#endif
#include <uncoil.h>

#include <assert.h>
#include <stddef.h>

static_assert(sizeof(struct _Unwind_Exception) == 32, "the psABI's four words");
static_assert(offsetof(struct _Unwind_Exception, private_2) == 24, "the psABI's order");
static_assert(_URC_CONTINUE_UNWIND == 8 && _UA_END_OF_STACK == 16, "the ABI's numbers");

static _Unwind_Reason_Code compare(struct _Unwind_Context *context, void *agreed) {
  *(bool *)agreed = _Unwind_GetCFA(context) == uncoil_cfa_psabi(context);
  return _URC_NORMAL_STOP;
}

int main(void) {
  bool agreed = false;
  _Unwind_Backtrace(compare, &agreed);
  return !(agreed && uncoil_is_active());
}
