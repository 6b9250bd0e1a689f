/* unw_backtrace, which must add no frame of its own. */
#include "unwind/core/base/assembly.h"

  .set backtrace_service, 8 /* Its offset in the table of services.h. */

function unw_backtrace
own_name backtrace_from_caller
  _CET_ENDBR
  movq uncoil_private_trace@GOTPCREL(%rip), %rax
  jmpq *backtrace_service(%rax)
end_function unw_backtrace
