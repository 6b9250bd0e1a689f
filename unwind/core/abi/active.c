/* uncoil_is_active. */
#include <link.h>

#include "unwind/core/abi/context.h"
#include "unwind/core/modules/dynamic.h"
#include "unwind/core/modules/uncoil_note.h"
#include "unwind/include/uncoil.h"

static _Unwind_Reason_Code note_maker(struct _Unwind_Context *context, void *is_ours) {
  /* A libunwind's context is larger than the part that this reads, whatever it holds there. */
  *(bool *)is_ours = context_is_ours(context);
  return _URC_NORMAL_STOP;
}

/* Asks whichever unwinder the loader has bound. Comparing addresses would be misled by PLT stubs,
   and by sanitizers that forward to us. */
static bool own_calls_arrive(void) {
  bool is_ours = false;
  _Unwind_Backtrace(note_maker, &is_ours);
  return is_ours;
}

static bool module_exports(const struct module *module, const char *name) {
  const Elf64_Sym *symbol = dynamic_symbol(dynamic_of(module), name);
  return symbol != NULL && symbol->st_shndx != SHN_UNDEF;
}

/* What was loaded before this copy of uncoil. */
struct predecessors {
  const struct module *self;
  bool has_runtime, has_unwinder;
};

static int note_predecessor(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct predecessors *found = data;
  if (info->dlpi_addr == found->self->bias)
    return 1;
  const struct module module = {
      .bias = info->dlpi_addr, .headers = info->dlpi_phdr, .header_count = info->dlpi_phnum};
  found->has_runtime |= module_exports(&module, "__gxx_personality_v0");
  found->has_unwinder |= module_exports(&module, "_Unwind_GetIP");
  return 0;
}

/* A C++ runtime that an earlier dlopen brought in keeps the unwinder that came with it, though our
   own calls, and those of the plugin that brought us, never see that one. */
static bool runtime_came_with_another(const struct module *self) {
  struct predecessors found = {.self = self};
  dl_iterate_phdr(note_predecessor, &found);
  return found.has_runtime && found.has_unwinder;
}

PUBLIC bool uncoil_is_active(void) {
  struct module self;
  if (!own_calls_arrive())
    return false;
  if (!module_find(address_of(&context_maker), &self))
    return true;
  /* An anchor here means libuncoil.a. A runtime that is linked in beside it calls it directly. */
  const struct anchor *anchor = module_anchor(&self);
  if (anchor != NULL && (anchor->cxx_personality == 0 || dynamic_of(&self).entries == NULL))
    return true;
  if (anchor != NULL && !module_exports(&self, "_Unwind_GetIP"))
    return module_has_code_at(&self, anchor->cxx_personality);
  return module_is_permanent(&self) || !runtime_came_with_another(&self);
}
