#include "unwind/trace/services.h"

#include "compat/libgcc/locking_finder.h"
#include "unwind/core/modules/dynamic.h"
#include "unwind/trace/cursor.h"
#include "unwind/trace/trace_entry.h"

static uint64_t personality_of(const struct fde *fde) {
  uint64_t personality = fde->personality;
  return !fde->personality_is_slot || memory_read_word(&probed_memory, personality, &personality)
             ? personality
             : 0;
}

static uncoil_status find_procedure(uint64_t address, struct procedure *procedure) {
  struct lookup lookup;
  const uncoil_status status = lookup_code(address, &lookup);
  if (status != UNCOIL_OK)
    return status;
  if (lookup.provider != NULL) {
    const struct code *code = &lookup.registered.code;
    *procedure = (struct procedure){.start = code->start, .end = code->end};
    return UNCOIL_OK;
  }
  const struct fde *fde = &lookup.fde;
  struct rules rules;
  *procedure = (struct procedure){
      .start = fde->start,
      .end = fde->end,
      .lsda = fde->lsda,
      .personality = personality_of(fde),
      .args_size = dwarf_find_rules(fde, address, &rules) == UNCOIL_OK ? rules.args_size : 0,
      .is_signal_trampoline = fde->is_signal_frame};
  if (!lookup.is_registered)
    procedure->offset_table = address_of(dynamic_pointer(dynamic_of(&lookup.module), DT_PLTGOT));
  return UNCOIL_OK;
}

static bool find_file(uint64_t address, struct loaded_file *file) {
  struct module module;
  if (!module_find(address, &module))
    return false;
  *file = (struct loaded_file){module.path, module.bias, module.headers, module.header_count};
  return true;
}

static void forget(uint64_t first, uint64_t last) {
  (void)first, (void)last;
  cache_forget();
}

PUBLIC const struct trace_services uncoil_private_trace_1 = {
    .backtrace = backtrace_with_guesses,
    .cursor_init = cursor_init_at_context,
    .cursor_step = cursor_step_with_slots,
    .cursor_step_afresh = cursor_step_afresh,
    .cursor_set = cursor_set_register,
    .find_procedure = find_procedure,
    .find_file = find_file,
    .forget = forget,
    .shun_locks = locking_finder_shun,
};
