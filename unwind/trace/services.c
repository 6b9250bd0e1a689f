#include "unwind/trace/services.h"

#include <stdlib.h>

#include "compat/libgcc/others.h"
#include "unwind/core/base/message.h"
#include "unwind/core/base/text.h"
#include "unwind/core/dwarf/search.h"
#include "unwind/core/modules/dynamic.h"
#include "unwind/include/uncoil.h"
#include "unwind/trace/capture.h"

static void attach(const char *version) {
  if (!text_equal(version, UNCOIL_VERSION)) {
    message("the libunwind of uncoil %s cannot work with uncoil %s, which this process has loaded: "
            "take both from one installation",
            version, UNCOIL_VERSION);
    abort();
  }
  interposer_shun_unwinders();
}

static bool read_memory(uint64_t address, void *out, size_t size) {
  return probed_memory.read(probed_memory.data, address, out, size);
}

static void describe_fde(const struct fde *fde, uint64_t address, struct procedure *procedure) {
  const struct dwarf_section *section = &fde->section;
  *procedure = (struct procedure){.start = fde->start,
                                  .end = fde->end,
                                  .lsda = fde->lsda,
                                  .personality = fde->personality,
                                  .fde = {.section = section->begin,
                                          .section_size = (size_t)(section->end - section->begin),
                                          .fde_offset = (size_t)(fde->record - section->begin),
                                          .section_address = address_of(section->begin)},
                                  .fde_size = (uint64_t)(fde->instructions.end - fde->record),
                                  .is_signal_trampoline = fde->is_signal_frame};
  if (fde->personality_is_indirect &&
      !memory_read_word(&module_memory, fde->personality, &procedure->personality))
    procedure->personality = 0;
  struct rules rules;
  if (dwarf_find_rules(fde, address, &rules) == UNCOIL_OK) {
    procedure->args_size = rules.args_size;
    procedure->row_end = rules.end;
  }
}

static uncoil_status find_procedure(uint64_t address, struct procedure *procedure) {
  struct open_module open = {0};
  struct origin origin;
  struct fde fde;
  const uncoil_status status = lookup_code(&open, address, &fde, &origin);
  if (status == UNCOIL_PROVIDER_FAILED)
    *procedure = (struct procedure){.start = origin.found.code.start, .end = origin.found.code.end};
  else if (status == UNCOIL_OK)
    describe_fde(&fde, address, procedure);
  else
    return status;
  if (origin.is_module) {
    procedure->module_base = open.module.base;
    procedure->offset_table = address_of(dynamic_pointer(dynamic_of(&open.module), DT_PLTGOT));
  }
  return UNCOIL_OK;
}

/* Nothing says where the FDEs end, so their section grows by a readable page until the search fits. */
static uncoil_status find_procedure_in(uint64_t header, uint64_t header_size, uint64_t address,
                                       struct procedure *procedure) {
  struct dwarf_section bytes = {.begin = pointer_at(header),
                                .end = pointer_at(header + header_size),
                                .memory = &probed_memory};
  struct fde_table table;
  uint64_t first;
  if (!system_range_is_readable(header, header_size) ||
      !dwarf_read_header(&bytes, header, &first, &table))
    return UNCOIL_BAD_TABLE;
  struct fde fde;
  uncoil_status status = UNCOIL_BAD_TABLE;
  bytes.begin = pointer_at(first);
  for (uint64_t page = page_start(first);
       status == UNCOIL_BAD_TABLE && system_page_is_readable(page); page += PAGE_BYTES) {
    bytes.end = pointer_at(page + PAGE_BYTES);
    status = table.pairs != NULL ? dwarf_search_table(&table, &bytes, address, &fde)
                                 : dwarf_search_records(&bytes, bytes.begin, address, &fde);
  }
  if (status == UNCOIL_OK)
    describe_fde(&fde, address, procedure);
  return status;
}

static void add_fde(const void *fde) {
  registration_add(&(struct registration){.pointer = fde, .form = FORM_ONE_FDE});
}

static void remove_fde(const void *fde) {
  registration_remove(&(struct registration){.pointer = fde});
}

PUBLIC const struct trace_services uncoil_private_trace = {
    .attach = attach,
    .backtrace = backtrace_with_guesses,
    .cursor_init = cursor_init_at_context,
    .cursor_step = cursor_step_with_slots,
    .cursor_step_afresh = cursor_step_afresh,
    .cursor_set = cursor_set_register,
    .cursor_has_table = cursor_has_table,
    .cursor_save = cursor_save,
    .cursor_restore = cursor_restore,
    .find_procedure = find_procedure,
    .find_procedure_in = find_procedure_in,
    .find_file = module_find,
    .read = read_memory,
    .forget = cache_forget,
    .add_fde = add_fde,
    .remove_fde = remove_fde,
    .visit_fdes = registration_visit_fdes,
};
