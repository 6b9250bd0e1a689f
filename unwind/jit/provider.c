/* Frame providers: a JIT's callback in the place of a table. */
#include "unwind/jit/provider.h"

#include <string.h>

#include "unwind/jit/claims.h"
#include "unwind/jit/store.h"

static uncoil_status step_by_provider(const struct frame_provider *self,
                                      uncoil_registers *registers, const struct memory *memory) {
  const uncoil_provider *provider = &((const struct provider_record *)self)->provider;
  const uncoil_provider_frame frame = {registers, memory->read, memory->data};
  uncoil_registers caller = *registers;
  caller.known = (registers->known & CALLEE_SAVED_REGISTERS) | POSITION_REGISTERS;
  caller.value[UNCOIL_RIP] = caller.value[UNCOIL_RSP] = 0;
  caller.interrupted = 0;

  const uncoil_status status = provider->step(provider->data, &frame, &caller);
  if (status == UNCOIL_END_OF_STACK)
    return status;
  /* Not the provider's own status: UNCOIL_NO_TABLE would invite the cursor to guess. */
  if (status != UNCOIL_OK || (caller.known & POSITION_REGISTERS) != POSITION_REGISTERS ||
      caller.value[UNCOIL_RIP] == 0 || caller.value[UNCOIL_RSP] == 0)
    return UNCOIL_PROVIDER_FAILED;
  caller.known &= ALL_REGISTERS;
  caller.interrupted = caller.interrupted != 0;
  *registers = caller;
  return UNCOIL_OK;
}

static uncoil_status add_provider(const char *name, const uncoil_provider *provider,
                                  struct code *code) {
  if (claim_within(CODE_PROVIDER, code->start, code->end) != NULL)
    return UNCOIL_OVERLAP;
  const struct provider_record head = {{step_by_provider}, *provider};
  const size_t name_size = strlen(name) + 1;
  /* The store aligns a record as well as its size is aligned. */
  const size_t size = sizeof head + (name_size + WORD_BYTES - 1) / WORD_BYTES * WORD_BYTES;
  uint8_t *record = store_allocate(size, &(struct cie_plan){0}, code);
  if (record == NULL)
    return UNCOIL_NO_MEMORY;
  memcpy(record, &head, sizeof head);
  code->owner = memcpy(record + sizeof head, name, name_size);
  return claim_add(CODE_PROVIDER, code);
}

PUBLIC uncoil_status uncoil_jit_add_provider(const void *code, size_t size, const char *name,
                                             const uncoil_provider *provider) {
  struct code claimed;
  if (!claim_range(code, size, &claimed) || name == NULL || provider == NULL ||
      provider->size < sizeof *provider || provider->step == NULL)
    return UNCOIL_INVALID_ARGUMENT;
  registry_lock();
  const uncoil_status status = add_provider(name, provider, &claimed);
  registry_unlock();
  return status;
}

PUBLIC uncoil_status uncoil_jit_remove_provider(const void *code) {
  registry_lock();
  struct code_entry *entry = claim_at(CODE_PROVIDER, code);
  if (entry != NULL)
    claim_remove(entry);
  registry_unlock();
  return entry != NULL ? UNCOIL_OK : UNCOIL_NOT_REGISTERED;
}
