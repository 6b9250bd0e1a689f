#include "unwind/trace/target.h"

#include "unwind/core/base/system.h"
#include "unwind/core/step/local_caller.h"
#include "unwind/core/step/stubs.h"
#include "unwind/libc/libc.h"
#include "unwind/trace/guess.h"

static uncoil_status find_fde(const struct program_code *code, uint64_t address, struct fde *fde) {
  const uncoil_target *target = code->data;
  uncoil_fde_location location = {0};
  const uncoil_status status = target->find_fde(target->data, address, &location);
  if (status != UNCOIL_OK)
    return status;
  if (location.section == NULL || location.fde_offset >= location.section_size)
    return UNCOIL_BAD_TABLE;
  const uint8_t *bytes = location.section;
  const struct dwarf_section section = {.begin = bytes,
                                        .end = bytes + location.section_size,
                                        .bias = location.section_address - address_of(bytes),
                                        .load_bias = location.load_bias,
                                        .memory = &code->memory,
                                        .is_debug_frame = location.is_debug_frame};
  if (dwarf_parse_fde(&section, bytes + location.fde_offset, fde) != UNCOIL_OK)
    return UNCOIL_BAD_TABLE;
  return fde_covers(fde, address) ? UNCOIL_OK : UNCOIL_NO_TABLE;
}

static uncoil_status caller_by_target_tables(const uncoil_target *target,
                                             const struct memory *memory,
                                             const uncoil_registers *frame, struct caller *caller) {
  struct fde fde;
  const struct program_code code = {*memory, find_fde, target};
  const uncoil_status status = find_fde(&code, lookup_address(frame), &fde);
  caller->cfa = 0;
  if (status == UNCOIL_OK && !is_trampoline_after_function(&fde, frame, memory))
    return caller_by_table(&fde, frame, memory, caller);
  return status == UNCOIL_OK || status == UNCOIL_NO_TABLE
             ? caller_of_stub(frame, &code, memory, caller)
             : status;
}

static uncoil_status caller_by_provider(const uncoil_target *target, const struct memory *memory,
                                        const uncoil_registers *frame, struct caller *caller) {
  if (target->size < sizeof *target || target->step_provider == NULL)
    return UNCOIL_PROVIDER_FAILED;
  *caller = (struct caller){.registers = *frame, .found_by = UNCOIL_FOUND_BY_PROVIDER};
  registers_clear_unknown(&caller->registers);
  const uncoil_status status = target->step_provider(target->data, target, &caller->registers);
  return status == UNCOIL_OK ? caller_complete_provided(memory, caller) : status;
}

static uncoil_status caller_by_guess(const uncoil_target *target, const struct memory *memory,
                                     const uncoil_registers *frame, struct caller *caller) {
  const bool is_local = target->find_fde == NULL;
  const uint64_t address = lookup_address(frame);
  uncoil_fde_location location = {.may_read_code = is_local && may_be_libc_without_tables(address)};
  if (!is_local)
    target->find_fde(target->data, address, &location);
  const uncoil_status status = guess_caller(frame, location.may_read_code,
                                            is_local ? &probed_memory : memory, memory, caller);
  if (!guess_needs_settling(status, caller))
    return status;
  struct fde fde;
  const struct program_code code = {*memory, find_fde, target};
  if (is_local)
    settle_guessed_local_caller(caller);
  else if (find_fde(&code, lookup_address(&caller->registers), &fde) == UNCOIL_OK)
    settle_guessed_caller(&fde, caller);
  return status;
}

uncoil_status target_caller(const uncoil_target *target, const uncoil_registers *frame,
                            struct caller *caller) {
  const struct memory memory = {target->read, target->data};
  const bool is_local = target->find_fde == NULL;
  const uncoil_status status = is_local ? local_caller(frame, &memory, caller)
                                        : caller_by_target_tables(target, &memory, frame, caller);
  if (status == UNCOIL_PROVIDER_FAILED && !is_local)
    return caller_by_provider(target, &memory, frame, caller);
  if (status != UNCOIL_NO_TABLE)
    return status;
  return caller_by_guess(target, &memory, frame, caller);
}

bool target_address_is_junk(const uncoil_target *target, const uncoil_registers *frame) {
  const uint64_t address = lookup_address(frame);
  if (frame->interrupted != 0)
    return false;
  if (target->find_fde == NULL)
    return !local_address_is_mapped(address) && !local_address_is_mapped(address + 1);
  /* A core file may lack the code and still know its tables. */
  uncoil_fde_location location = {0};
  uint8_t byte;
  return target->find_fde(target->data, address, &location) == UNCOIL_NO_TABLE &&
         !target->read(target->data, address, &byte, sizeof byte) &&
         !target->read(target->data, address + 1, &byte, sizeof byte);
}
