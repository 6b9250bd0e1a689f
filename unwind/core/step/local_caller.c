#include "unwind/core/step/local_caller.h"

#include "unwind/core/base/system.h"
#include "unwind/core/step/stubs.h"

static bool read_module(void *module, uint64_t address, void *out, size_t size) {
  if (!module_holds(module, address, size))
    return false;
  load_bytes(address, out, size);
  return true;
}

bool local_address_is_mapped(uint64_t address) {
  struct module module;
  return module_find(address, &module) || system_page_is_readable(address);
}

/* Code is read where it is, even when the stack is a sample. */
static bool read_code_or_stack(void *stack, uint64_t address, void *out, size_t size) {
  const struct memory *memory = stack;
  struct module module;
  if (module_find(address, &module) && module_has_code_at(&module, address))
    return read_module(&module, address, out, size);
  return memory->read(memory->data, address, out, size);
}

static uncoil_status caller_without_table(const uncoil_registers *frame,
                                          const struct memory *memory, struct caller *caller) {
  const struct memory either = {read_code_or_stack, pointer_at(address_of(memory))};
  return caller_of_stub(frame, &either, caller);
}

uncoil_status local_lookup(const uncoil_registers *frame, struct lookup *lookup) {
  const uncoil_status status = lookup_code(lookup_address(frame), lookup);
  if (status == UNCOIL_NO_TABLE)
    return hook_lookup_by_interposer(lookup_address(frame), lookup);
  if (status != UNCOIL_OK || lookup->is_registered || frame->value[UNCOIL_RIP] != lookup->fde.end)
    return status;
  const struct memory code = {read_module, &lookup->module};
  return is_trampoline_after_function(&lookup->fde, frame, &code) ? UNCOIL_NO_TABLE : UNCOIL_OK;
}

uncoil_status local_check_tableless(const uncoil_registers *frame, const struct memory *memory) {
  if (!local_address_is_mapped(frame->value[UNCOIL_RIP]))
    return frame->interrupted != 0 || local_address_is_mapped(lookup_address(frame))
               ? UNCOIL_NO_TABLE
               : UNCOIL_BAD_ADDRESS;
  struct caller caller;
  return caller_without_table(frame, memory, &caller) == UNCOIL_NO_TABLE ? UNCOIL_NO_TABLE
                                                                         : UNCOIL_OK;
}

static NOINLINE uncoil_status caller_by_provider(const struct frame_provider *provider,
                                                 const uncoil_registers *frame,
                                                 const struct memory *memory,
                                                 struct caller *caller) {
  *caller = (struct caller){.registers = *frame, .found_by = UNCOIL_FOUND_BY_PROVIDER};
  registers_clear_unknown(&caller->registers);
  const uncoil_status status = provider->step(provider, &caller->registers, memory);
  if (status == UNCOIL_END_OF_STACK) {
    caller->registers = (uncoil_registers){.known = POSITION_REGISTERS};
    return UNCOIL_OK;
  }
  if (status != UNCOIL_OK || (caller->registers.known & POSITION_REGISTERS) != POSITION_REGISTERS)
    return status != UNCOIL_OK && status != UNCOIL_NO_TABLE ? status : UNCOIL_PROVIDER_FAILED;
  caller->registers.known &= ALL_REGISTERS;
  caller->registers.interrupted = caller->registers.interrupted != 0;
  registers_clear_unknown(&caller->registers);
  caller->cfa = caller->registers.value[UNCOIL_RSP];
  /* A provider's ordinary frames should not count as switches of stack. */
  uint64_t word;
  const uint64_t slot = caller->cfa - sizeof word;
  if (memory_read_word(memory, slot, &word) && word == caller->registers.value[UNCOIL_RIP])
    caller->return_slot = slot;
  return UNCOIL_OK;
}

/* Of a step by no table, only a signal's context says where registers are saved. */
static void note_slots(const uncoil_registers *frame, struct caller *caller, uint64_t *saved_at) {
  if (caller->found_by == UNCOIL_FOUND_BY_SIGNAL_CONTEXT) {
    caller_in_ucontext(frame->value[UNCOIL_RSP], caller, saved_at);
    return;
  }
  for (uint32_t number = 0; number < UNCOIL_RIP; number++)
    if (caller->registers.value[number] != frame->value[number])
      saved_at[number] = 0;
  saved_at[UNCOIL_RIP] = caller->return_slot;
}

uncoil_status local_caller_with_slots(const uncoil_registers *frame, const struct memory *memory,
                                      struct caller *caller, uint64_t *saved_at) {
  struct lookup lookup;
  uncoil_status status = local_lookup(frame, &lookup);
  caller->cfa = 0;
  if (status == UNCOIL_OK && lookup.provider == NULL)
    return caller_with_slots(&lookup.fde, frame, memory, caller, saved_at);
  if (status == UNCOIL_OK)
    status = caller_by_provider(lookup.provider, frame, memory, caller);
  else if (status == UNCOIL_NO_TABLE)
    status = caller_without_table(frame, memory, caller);
  if (status == UNCOIL_OK && saved_at != NULL)
    note_slots(frame, caller, saved_at);
  return status;
}
