#include "unwind/core/walk/local.h"

#include "compat/libgcc/interposer.h"
#include "unwind/core/base/stats.h"
#include "unwind/core/base/system.h"
#include "unwind/core/cache/row_cache.h"
#include "unwind/core/cache/stack_ranges.h"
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

/* Code is read where it is, even when the stack is a sample. It is no stack, and may be unmapped at
   any time, so it is kept out of the thread's known ranges. */
static bool read_code_or_stack(void *stack, uint64_t address, void *out, size_t size) {
  const struct memory *memory = stack;
  struct module module;
  if (module_find(address, &module) && module_has_code_at(&module, address))
    return read_module(&module, address, out, size);
  if (memory == &checked_memory)
    return probed_memory.read(NULL, address, out, size);
  return memory->read(memory->data, address, out, size);
}

static uncoil_status caller_without_table(const uncoil_registers *frame,
                                          const struct memory *memory, struct caller *caller) {
  const struct memory either = {read_code_or_stack, pointer_at(address_of(memory))};
  return caller_of_stub(frame, &either, caller);
}

static uncoil_status locate(const uncoil_registers *frame, uint64_t stamp, struct lookup *lookup) {
  const uncoil_status status = lookup_code_with_stamp(lookup_address(frame), stamp, lookup);
  if (status == UNCOIL_NO_TABLE)
    return lookup_by_interposer(lookup_address(frame), lookup);
  if (status != UNCOIL_OK || lookup->tables == NULL)
    return status;
  const struct memory code = {read_module, pointer_at(address_of(&lookup->tables->module))};
  return is_trampoline_after_function(&lookup->fde, frame, &code) ? UNCOIL_NO_TABLE : UNCOIL_OK;
}

static NOINLINE uncoil_status row_without_table(const uncoil_registers *frame, struct row *row) {
  if (!local_address_is_mapped(frame->value[UNCOIL_RIP]))
    return frame->interrupted != 0 || local_address_is_mapped(lookup_address(frame))
               ? UNCOIL_NO_TABLE
               : UNCOIL_BAD_ADDRESS;
  struct caller caller;
  *row = (struct row){.shape = ROW_COMPLEX};
  return caller_without_table(frame, &checked_memory, &caller) == UNCOIL_NO_TABLE ? UNCOIL_NO_TABLE
                                                                                  : UNCOIL_OK;
}

static NOINLINE uncoil_status row_from_tables(const uncoil_registers *frame,
                                              struct stamp_memo *memo, struct row *row) {
  const uint64_t address = lookup_address(frame);
  struct cached_row *const stale = row->cached;
  struct lookup lookup;
  uncoil_status status = locate(frame, stamp_memo_at(memo, address), &lookup);
  if (status != UNCOIL_OK)
    return status;
  if (lookup.provider != NULL)
    *row = (struct row){.shape = ROW_COMPLEX, .function_start = lookup.registered.code.start};
  else if ((status = row_from_fde(&lookup.fde, address, row)) != UNCOIL_OK)
    return status;

  struct stamp stamp = {0}; /* Which never holds. */
  if (setting_is_on(SETTING_CACHE_OFF))
    row->shape |= ROW_COMPLEX;
  else
    stamp = stamp_make(memo, &lookup, address);
  if ((row->shape & ROW_ASK) != 0)
    hook_classify_call_site(&lookup, address, stamp_covers_lsda(stamp), row);
  if (row_needs_binding(row->shape, stamp.value))
    stamp = stamp_with_binding(stamp, row->personality);
  /* At a function's last byte, the key is also the address of any trampoline that follows. */
  const bool key_is_ambiguous =
      frame->interrupted != 0 && lookup.tables != NULL && address + 1 == lookup.fde.end;
  /* The log is written on this path, and wants every frame. */
  if (stamp.value != 0 && !key_is_ambiguous && setting_is_on(SETTINGS_LOADED) &&
      !setting_is_on(SETTING_LOG) && (row->shape & (ROW_BAD_PERSONALITY | ROW_BAD_LSDA)) == 0)
    row->cached = row_cache_add(address + 1, row, stamp, stale);
  return UNCOIL_OK;
}

uncoil_status local_row(const uncoil_registers *frame, struct stamp_memo *memo, struct row *row) {
  settings_load();
  stats_add(UNCOIL_COUNT_CACHE_MISSES, 1);
  const uncoil_status status = row_from_tables(frame, memo, row);
  return status == UNCOIL_NO_TABLE ? row_without_table(frame, row) : status;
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

uncoil_status local_caller(const uncoil_registers *frame, const struct memory *memory,
                           struct caller *caller) {
  struct lookup lookup;
  const uncoil_status status = locate(frame, 0, &lookup);
  caller->cfa = 0;
  if (status != UNCOIL_OK)
    return status == UNCOIL_NO_TABLE ? caller_without_table(frame, memory, caller) : status;
  return lookup.provider != NULL ? caller_by_provider(lookup.provider, frame, memory, caller)
                                 : caller_by_table(&lookup.fde, frame, memory, caller);
}
