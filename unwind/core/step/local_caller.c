#include "unwind/core/step/local_caller.h"

#include "unwind/core/base/system.h"
#include "unwind/core/step/stubs.h"

/* Code is read where it is, even when the stack is a sample. `data` holds the last page that was
   read, or 0: outside modules each new one costs a system call. */
static bool read_code(void *data, uint64_t address, void *out, size_t size) {
  uint64_t *const page = data;
  if (*page != 0 && page_start(address) == *page && page_start(address + size - 1) == *page)
    load_bytes(address, out, size);
  else if (!module_memory.read(NULL, address, out, size))
    return false;
  *page = page_start(address);
  return true;
}

bool local_address_is_mapped(uint64_t address) {
  struct module module;
  return module_find(address, &module) || system_page_is_readable(address);
}

bool local_is_signal_trampoline(uint64_t address) {
  return is_signal_trampoline(&module_memory, address);
}

static uncoil_status find_local_fde(const struct program_code *code, uint64_t address,
                                    struct fde *fde) {
  (void)code;
  struct lookup lookup;
  if (lookup_code(address, &lookup) != UNCOIL_OK || lookup.provider != NULL)
    return UNCOIL_NO_TABLE;
  *fde = lookup.fde;
  return UNCOIL_OK;
}

static uncoil_status caller_without_table(const uncoil_registers *frame,
                                          const struct memory *memory, uint64_t *page_read,
                                          struct caller *caller) {
  const struct program_code code = {{read_code, page_read}, find_local_fde, NULL};
  return caller_of_stub(frame, &code, memory, caller);
}

uncoil_status local_lookup(const uncoil_registers *frame, struct open_module *open,
                           struct lookup *lookup) {
  const uint64_t address = lookup_address(frame);
  const uncoil_status status =
      hook_consult_interposer(address, lookup_with(open, address, lookup), lookup);
  if (status != UNCOIL_OK || lookup->is_registered || frame->value[UNCOIL_PC] != lookup->fde.end)
    return status;
  uint64_t page = open->code_size != 0 ? page_start(lookup_address(frame)) : 0;
  const struct memory code = {read_code, &page};
  return is_trampoline_after_function(&lookup->fde, frame, &code) ? UNCOIL_NO_TABLE : UNCOIL_OK;
}

uncoil_status local_check_tableless(const uncoil_registers *frame, const struct memory *memory) {
  struct caller caller;
  uint64_t page_read = 0;
  if (caller_without_table(frame, memory, &page_read, &caller) != UNCOIL_NO_TABLE)
    return UNCOIL_OK;
  return frame->interrupted != 0 || page_read != 0 ||
                 local_address_is_mapped(frame->value[UNCOIL_PC]) ||
                 local_address_is_mapped(lookup_address(frame))
             ? UNCOIL_NO_TABLE
             : UNCOIL_BAD_ADDRESS;
}

static NOINLINE uncoil_status caller_by_provider(const struct frame_provider *provider,
                                                 const uncoil_registers *frame,
                                                 const struct memory *memory,
                                                 struct caller *caller) {
  *caller = (struct caller){.registers = *frame, .found_by = UNCOIL_FOUND_BY_PROVIDER};
  if (frame->interrupted == 0)
    caller->registers.known &= CALL_REGISTERS;
  registers_clear_unknown(&caller->registers);
  const uncoil_status status = provider->step(provider, &caller->registers, memory);
  if (status == UNCOIL_END_OF_STACK) {
    caller->registers = (uncoil_registers){.known = POSITION_REGISTERS};
    return UNCOIL_OK;
  }
  if (status != UNCOIL_OK)
    return status != UNCOIL_NO_TABLE ? status : UNCOIL_PROVIDER_FAILED;
  return caller_complete_provided(memory, caller);
}

/* Of a step by no table, only a signal's context says where registers are saved. */
static void note_slots(const uncoil_registers *frame, const struct memory *memory,
                       struct caller *caller, uint64_t *saved_at) {
  if (saved_at == NULL)
    return;
  if (caller->found_by == UNCOIL_FOUND_BY_SIGNAL_CONTEXT) {
    caller_of_signal(frame, memory, caller, saved_at);
    return;
  }
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    if (caller->registers.value[number] != frame->value[number])
      saved_at[number] = 0;
  saved_at[UNCOIL_PC] = caller->return_slot;
}

/* Not inline, so that its lookup is off the stack while a stub is followed to another. */
static NOINLINE uncoil_status caller_by_lookup(const uncoil_registers *frame,
                                               struct open_module *open,
                                               const struct memory *memory, struct caller *caller,
                                               uint64_t *saved_at) {
  struct lookup lookup;
  uncoil_status status = local_lookup(frame, open, &lookup);
  caller->cfa = 0;
  if (status != UNCOIL_OK)
    return status;
  if (lookup.provider == NULL)
    return caller_with_slots(&lookup.fde, frame, memory, caller, saved_at);
  if ((status = caller_by_provider(lookup.provider, frame, memory, caller)) == UNCOIL_OK)
    note_slots(frame, memory, caller, saved_at);
  return status;
}

uncoil_status local_caller_with_slots(const uncoil_registers *frame, struct open_module *open,
                                      const struct memory *memory, struct caller *caller,
                                      uint64_t *saved_at) {
  uncoil_status status = caller_by_lookup(frame, open, memory, caller, saved_at);
  if (status == UNCOIL_NO_TABLE &&
      (status = caller_without_table(frame, memory, &(uint64_t){0}, caller)) == UNCOIL_OK)
    note_slots(frame, memory, caller, saved_at);
  return status;
}
