/* Frame providers: a JIT's callback, or its chain of saved contexts, in the place of a table. */
#include <string.h>

#include "unwind/jit/builder.h"
#include "unwind/jit/store.h"

static uncoil_status step_by_provider(const struct frame_provider *self,
                                      uncoil_registers *registers, const struct memory *memory) {
  const uncoil_provider *provider = &((const struct provider_record *)self)->provider;
  const uncoil_provider_frame frame = {registers, memory->read, memory->data};
  uncoil_registers caller = *registers;
  caller.known = (registers->known & CALLEE_SAVED_REGISTERS) | POSITION_REGISTERS;
  caller.value[UNCOIL_PC] = caller.value[UNCOIL_SP] = 0;
  caller.interrupted = 0;

  const uncoil_status status = provider->step(provider->data, &frame, &caller);
  if (status == UNCOIL_END_OF_STACK)
    return status;
  *registers = caller;
  /* Not the provider's own status, which might pass for one of ours. */
  return status == UNCOIL_OK && caller.value[UNCOIL_PC] != 0 && caller.value[UNCOIL_SP] != 0
             ? UNCOIL_OK
             : UNCOIL_PROVIDER_FAILED;
}

static uncoil_status step_by_chain(const struct frame_provider *self, uncoil_registers *registers,
                                   const struct memory *memory) {
  const struct chain *chain = &((const struct provider_record *)self)->chain;
  return chain_step(chain, memory, chain_find_context(chain, memory, thread_pointer(), registers),
                    registers);
}

static uncoil_status add_record(const char *name, const struct provider_record *head,
                                size_t head_size, struct code *code) {
  if (registry_newest(CODE_KIND_BIT(CODE_PROVIDER), code->start, code->end) != NULL)
    return UNCOIL_OVERLAP;
  const size_t name_size = strlen(name) + 1;
  /* The store aligns a record as well as its size is aligned. */
  const size_t size = head_size + (name_size + WORD_BYTES - 1) / WORD_BYTES * WORD_BYTES;
  uint8_t *record = store_allocate(size, &(struct cie_plan){0}, code);
  if (record == NULL)
    return UNCOIL_NO_MEMORY;
  memcpy(record, head, head_size);
  code->owner = memcpy(record + head_size, name, name_size);
  return store_add(CODE_PROVIDER, code);
}

static uncoil_status add_provider(const void *code, size_t size, const char *name,
                                  const struct provider_record *head, size_t head_size) {
  struct code claimed;
  if (!store_prepare(code, size, &claimed) || name == NULL)
    return UNCOIL_INVALID_ARGUMENT;
  registry_lock();
  const uncoil_status status = add_record(name, head, head_size, &claimed);
  registry_unlock();
  if (status == UNCOIL_OK)
    perf_map_add(claimed.start, size, name);
  return status;
}

PUBLIC uncoil_status uncoil_jit_add_provider(const void *code, size_t size, const char *name,
                                             const uncoil_provider *provider) {
  if (provider == NULL || provider->size < sizeof *provider || provider->step == NULL)
    return UNCOIL_INVALID_ARGUMENT;
  const struct provider_record head = {.base = {step_by_provider}, .provider = *provider};
  return add_provider(code, size, name, &head, offsetof(struct provider_record, chain));
}

static bool is_among(uncoil_register reg, uint32_t allowed) {
  return (uint32_t)reg < UNCOIL_REGISTER_COUNT && (allowed & REGISTER_BIT(reg)) != 0;
}

enum { LASTING_REGISTERS = CALLEE_SAVED_REGISTERS | REGISTER_BIT(UNCOIL_SP) };

static uncoil_status encode_root(const uncoil_context_chain *given, struct chain *chain) {
  chain->root_kind = given->root;
  switch (given->root) {
  case UNCOIL_ROOT_GLOBAL:
    chain->root = address_of(given->variable);
    return given->variable != NULL ? UNCOIL_OK : UNCOIL_INVALID_ARGUMENT;
  case UNCOIL_ROOT_THREAD_LOCAL:
    chain->root = address_of(given->variable) - thread_pointer();
    /* Static thread-local storage lies close to the thread pointer, and all on one side. */
    return (TLS_IS_ABOVE_THREAD_POINTER ? chain->root : ~chain->root) < INT32_MAX &&
                   given->variable != NULL
               ? UNCOIL_OK
               : UNCOIL_INVALID_ARGUMENT;
  case UNCOIL_ROOT_REGISTER:
    chain->root = given->root_register;
    return is_among(given->root_register, LASTING_REGISTERS) ? UNCOIL_OK : UNCOIL_UNKNOWN_REGISTER;
  }
  return UNCOIL_INVALID_ARGUMENT;
}

static uncoil_status encode_chain(const uncoil_context_chain *given, struct chain *chain) {
  const size_t longest = COUNT_OF(given->to_name.offset);
  if (given == NULL || given->size < sizeof *given || given->saved == NULL ||
      given->to_newest.length > longest || given->to_name.length > longest)
    return UNCOIL_INVALID_ARGUMENT;
  if (!is_among(given->key_register, LASTING_REGISTERS))
    return UNCOIL_UNKNOWN_REGISTER;
  *chain = (struct chain){.key_register = given->key_register,
                          .to_newest = given->to_newest,
                          .to_name = given->to_name,
                          .previous = given->previous,
                          .key = given->key};
  for (size_t i = 0; i < given->saved_count; i++) {
    const uncoil_register reg = given->saved[i].reg;
    if (!is_among(reg, ALL_REGISTERS & ~chain->saved))
      return UNCOIL_UNKNOWN_REGISTER;
    chain->saved |= REGISTER_BIT(reg);
    chain->saved_at[reg] = given->saved[i].offset;
  }
  return is_among(UNCOIL_SP, chain->saved) ? encode_root(given, chain) : UNCOIL_INVALID_ARGUMENT;
}

PUBLIC uncoil_status uncoil_jit_add_chain_provider(const void *code, size_t size, const char *name,
                                                   const uncoil_context_chain *chain) {
  struct provider_record head = {.base = {step_by_chain}};
  const uncoil_status status = encode_chain(chain, &head.chain);
  return status == UNCOIL_OK ? add_provider(code, size, name, &head, sizeof head) : status;
}

PUBLIC uncoil_status uncoil_jit_remove_provider(const void *code) {
  registry_lock();
  struct code_range *range = store_find(CODE_PROVIDER, code);
  if (range != NULL)
    store_remove(range);
  registry_unlock();
  return range != NULL ? UNCOIL_OK : UNCOIL_NOT_REGISTERED;
}
