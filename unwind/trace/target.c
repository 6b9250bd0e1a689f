/* One step over memory, and perhaps tables, that the caller supplies. */
#include "unwind/trace/guess.h"

struct target_program {
  struct program program;
  const uncoil_target *target;
};

static uncoil_status find_fde(struct program *self, const uncoil_registers *frame,
                              struct fde *fde) {
  const uncoil_target *target = ((struct target_program *)self)->target;
  uncoil_fde_location location = {0};
  const uncoil_status status = target->find_fde(target->data, lookup_address(frame), &location);
  if (status != UNCOIL_OK)
    return status;
  if (location.section == NULL || location.fde_offset >= location.section_size)
    return UNCOIL_BAD_TABLE;
  const uint8_t *bytes = location.section;
  const struct dwarf_section section = {.begin = bytes,
                                        .end = bytes + location.section_size,
                                        .bias = location.section_address - address_of(bytes),
                                        .load_bias = location.load_bias,
                                        .memory = &self->code,
                                        .is_debug_frame = location.is_debug_frame};
  if (dwarf_parse_fde(&section, bytes + location.fde_offset, fde) != UNCOIL_OK)
    return UNCOIL_BAD_TABLE;
  return fde_covers(fde, lookup_address(frame)) &&
                 !is_trampoline_after(fde, frame->value[UNCOIL_PC], &self->code)
             ? UNCOIL_OK
             : UNCOIL_NO_TABLE;
}

static uncoil_status provide(struct program *self, uncoil_registers *registers,
                             const struct memory *stack) {
  (void)stack;
  const uncoil_target *target = ((struct target_program *)self)->target;
  return target->size >= sizeof *target && target->step_provider != NULL
             ? target->step_provider(target->data, target, registers)
             : UNCOIL_PROVIDER_FAILED;
}

uncoil_status target_caller(const uncoil_target *target, const uncoil_registers *frame,
                            struct caller *caller) {
  const struct memory memory = {target->read, target->data};
  struct target_program other = {{memory, find_fde, provide}, target};
  struct local_program local;
  struct open_module open = {0};
  const bool is_local = target->find_fde == NULL;
  struct program *program = is_local ? local_program(&local, &open) : &other.program;
  uncoil_status status = caller_in(program, frame, &memory, caller, NULL);
  if (status != UNCOIL_NO_TABLE)
    return status;
  if (is_local)
    return guess_local_caller(frame, &memory, caller);
  status = caller_by_provider(program, frame, &memory, caller);
  caller->found_by = UNCOIL_FOUND_BY_CODE;
  return status != UNCOIL_PROVIDER_FAILED ? status : guess_caller(program, frame, &memory, caller);
}

bool target_address_is_junk(const uncoil_target *target, const uncoil_registers *frame) {
  const uint64_t address = lookup_address(frame);
  if (frame->interrupted != 0)
    return false;
  if (target->find_fde == NULL)
    return !local_address_is_mapped(address + 1);
  /* A core file may lack the code and still know its tables. */
  uncoil_fde_location location = {0};
  uint8_t byte;
  return target->find_fde(target->data, address, &location) == UNCOIL_NO_TABLE &&
         !target->read(target->data, address, &byte, sizeof byte) &&
         !target->read(target->data, address + 1, &byte, sizeof byte);
}
