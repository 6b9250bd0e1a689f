#include "unwind/tools/process/outermost.h"

#include "unwind/arch/code.h"
#include "unwind/core/base/text.h"
#include "unwind/tools/process/module_object.h"

enum { FUNCTION_ALIGNMENT = 16, LONGEST_FIBER_START = 64 };

#define CODE_OF(process) (&(const struct memory){process_read_or_files, process})

bool is_fiber_start(uncoil_process *process, uint64_t address) {
  return address % FUNCTION_ALIGNMENT == 0 && code_starts_fiber(CODE_OF(process), address);
}

static bool ends_fiber(uncoil_process *process, const struct fde *fde, uint64_t bias,
                       uint64_t address) {
  if (fde == NULL)
    return is_fiber_start(process, address + 1);
  /* Once the fiber has returned, this FDE would take uc_link for a return address. */
  if (fde->end - fde->start <= LONGEST_FIBER_START && is_fiber_start(process, fde->start + bias))
    return true;
  /* With no padding between them, the function before has the byte that is looked up. */
  return address + 1 == fde->end + bias && is_fiber_start(process, address + 1) &&
         !code_ends_call(CODE_OF(process), address);
}

bool begins_go_stack(const struct go_function *function) {
  static const char *const names[] = {"runtime.goexit", "runtime.rt0_go", "runtime.clone",
                                      "runtime.mcall", "runtime.morestack"};
  /* A wrapper of the same name may stand before each, to change the calling convention. */
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (text_equal(function->name, names[i]))
      return function->switches_stack || i == 0;
  return false;
}

bool is_outermost(uncoil_process *process, const struct module_entry *module, const struct fde *fde,
                  uint64_t address) {
  const uint64_t bias = module->shown.load_bias, entry = module->headers.header.e_entry + bias;
  const bool was_entered = module->is_program || module->shown.start == process->map.interpreter;
  return ends_fiber(process, fde, bias, address) ||
         (fde == NULL && was_entered &&
          (address == entry || code_starts_loader(CODE_OF(process), entry, address)));
}
