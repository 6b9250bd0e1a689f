#include "compat/libunwind/own_loader.h"

#include "unwind/libc/start_up_list.h"

struct header_search {
  uint64_t address;
  uint64_t header, size; /* The .eh_frame_hdr of the module that holds it, or 0. */
};

static int consider_module(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct header_search *search = data;
  const struct module module = module_of_info(info);
  if (module_segment(&module, search->address) == NULL)
    return false;
  const Elf64_Phdr *frames = module_header(&module, PT_GNU_EH_FRAME);
  if (frames != NULL) {
    search->header = module.bias + frames->p_vaddr;
    search->size = frames->p_memsz;
  }
  return true;
}

static uncoil_status find_loaded_procedure(uint64_t address, struct procedure *procedure) {
  const unw_iterate_phdr_func_t iterate = LOAD_RELAXED(local_space.own_loader);
  struct header_search search = {.address = address};
  if (iterate != NULL)
    iterate(consider_module, &search);
  return search.header == 0 ? UNCOIL_NO_TABLE
                            : uncoil_private_trace.find_procedure_in(search.header, search.size,
                                                                     address, procedure);
}

uncoil_status find_any_procedure(uint64_t address, struct procedure *procedure) {
  const uncoil_status status = uncoil_private_trace.find_procedure(address, procedure);
  return status == UNCOIL_NO_TABLE ? find_loaded_procedure(address, procedure) : status;
}

static bool read_memory(void *data, uint64_t address, void *out, size_t size) {
  (void)data;
  return uncoil_private_trace.read(address, out, size);
}

static uncoil_status find_fde(void *data, uint64_t address, uncoil_fde_location *out) {
  const struct procedure *procedure = data;
  if (address < procedure->start || address >= procedure->end)
    return UNCOIL_NO_TABLE;
  *out = procedure->fde;
  return UNCOIL_OK;
}

/* A second cursor takes the step, as it would in another process. It cannot say where registers are
   saved, and it sees one frame alone, so a walk is kept from circling by having to rise. */
uncoil_status own_loader_step(struct nongnu_cursor *cursor) {
  struct procedure procedure;
  uncoil_status status = find_loaded_procedure(lookup_address(&cursor->frame), &procedure);
  if (status != UNCOIL_OK)
    return status;
  const uncoil_target target = {
      .size = sizeof target, .data = &procedure, .read = read_memory, .find_fde = find_fde};
  uncoil_cursor other;
  if ((status = uncoil_cursor_init_target(&other, &cursor->frame, &target)) != UNCOIL_OK ||
      (status = uncoil_cursor_step(&other)) != UNCOIL_OK)
    return status;
  if (uncoil_cursor_sp(&other) < cursor->frame.value[UNCOIL_SP] + (cursor->frame.interrupted == 0))
    return UNCOIL_NO_PROGRESS;
  const struct cursor_bookmark caller = {.registers = *uncoil_cursor_registers(&other)};
  uncoil_private_trace.cursor_restore(&cursor->inner, &caller);
  __builtin_memset(cursor->saved_at, 0, sizeof cursor->saved_at);
  return UNCOIL_OK;
}

PUBLIC void unw_set_iterate_phdr_function(unw_addr_space_t space,
                                          unw_iterate_phdr_func_t function) {
  if (space == &local_space)
    STORE_RELAXED(local_space.own_loader, function);
}
