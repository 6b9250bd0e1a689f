#include "unwind/core/step/program.h"

bool local_read(void *page_read, uint64_t address, void *out, size_t size) {
  uint64_t *const page = page_read;
  if (*page != 0 && page_start(address) == *page && page_start(address + size - 1) == *page)
    load_bytes(address, out, size);
  else if (!module_memory.read(NULL, address, out, size))
    return false;
  *page = page_start(address);
  return true;
}

uncoil_status local_find_fde(struct program *self, const uncoil_registers *frame, struct fde *fde) {
  struct local_program *local = (struct local_program *)self;
  const uint64_t address = lookup_address(frame);
  const uncoil_status status = hook_consult_interposer(
      address, lookup_code(local->open, address, fde, &local->origin), fde, &local->origin);
  if (status != UNCOIL_OK || !local->origin.is_module)
    return status;
  if (local->open->code_size != 0)
    local->page_read = page_start(address);
  return is_trampoline_after(fde, frame->value[UNCOIL_PC], &self->code) ? UNCOIL_NO_TABLE : status;
}

uncoil_status local_provide(struct program *self, uncoil_registers *registers,
                            const struct memory *stack) {
  const struct frame_provider *provider = ((struct local_program *)self)->origin.found.code.data;
  return provider->step(provider, registers, stack);
}

bool local_address_is_mapped(uint64_t address) {
  struct module module;
  return module_find(address, &module) || system_page_is_readable(address) ||
         system_page_is_readable(address - 1);
}
