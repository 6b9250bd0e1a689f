/* Which function of the C++ runtime a call instruction goes to, if any. */
#pragma once

#include "unwind/core/modules/module.h"
#include "unwind/throws/instruction.h"

enum callee {
  CALLEE_UNNAMED, /* Neither imported nor exported, or called through a pointer. */
  CALLEE_ORDINARY,
  CALLEE_BEGINS_CATCH,
  CALLEE_RESUMES,
  CALLEE_TERMINATES,
  CALLEE_ABORTS,
};

/* Empty if `address` is not the module's code. */
struct reader code_at(const struct module *module, uint64_t address);

/* `next` is the address after the call. */
enum callee callee_of(const struct module *module, const struct instruction *call, uint64_t next,
                      bool is_given_exception);
