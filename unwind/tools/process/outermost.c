#include "unwind/tools/process/outermost.h"

#include "unwind/core/step/code_bytes.h"
#include "unwind/tools/process/module_object.h"

enum { FUNCTION_ALIGNMENT = 16, LONGEST_FIBER_START = 64, LONGEST_LOADER_START = 256 };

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
         !CODE_IS(CODE_OF(process), address + 1 - 5, "\xe8") /* call */;
}

/* The loader's entry code runs straight from `mov %rsp, %rdi; call` to `jmp *%r12`, which enters
   the program. It calls the libraries' constructors on the way. */
static bool is_in_loader_start(uncoil_process *process, uint64_t entry, uint64_t address) {
  if (address - entry >= LONGEST_LOADER_START ||
      !FUNCTION_BEGINS(CODE_OF(process), entry, "\x48\x89\xe7\xe8"))
    return false;
  for (uint64_t at = entry; at < entry + LONGEST_LOADER_START; at++)
    if (CODE_IS(CODE_OF(process), at, "\x41\xff\xe4"))
      return address <= at;
  return false;
}

bool is_outermost(uncoil_process *process, const struct module_entry *module, const struct fde *fde,
                  uint64_t address) {
  const uint64_t bias = module->shown.load_bias, entry = module->headers.header.e_entry + bias;
  const bool was_entered = module->is_program || module->shown.start == process->map.interpreter;
  return ends_fiber(process, fde, bias, address) ||
         (fde == NULL && was_entered &&
          (address == entry || is_in_loader_start(process, entry, address)));
}
