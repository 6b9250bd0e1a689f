/* uncoil_is_active: follows the caller's file to its language runtime, and that to its unwinder. */
#include "unwind/libc/gnu_source.h"

#include "unwind/core/abi/context.h"
#include "unwind/core/base/text.h"
#include "unwind/include/uncoil.h"
#include "unwind/libc/libc.h"
#include "unwind/libc/start_up_list.h"

#define CXX_PERSONALITY "__gxx_personality_v0"

static bool module_exports(const struct module *module, const char *name) {
  return dynamic_definition(dynamic_of(module), name) != 0;
}

/* Sanitizers define _Unwind_RaiseException, but only to pass the call on. */
static bool offers_unwinder(const struct module *module) {
  return module_exports(module, "_Unwind_GetIP");
}

static bool has_uncoil(const struct module *module) {
  return module_segment(module, address_of(&context_maker)) != NULL ||
         module_is_marked_uncoil(module);
}

/* What a file has left for the loader to bind. */
struct bindings {
  uint64_t personality, raise; /* Where each leads so far, or 0 if the file does not ask for it. */
  bool imports_unwinder, finds_modules;
};

static void read_relocations(const struct module *module, int64_t table_tag, int64_t size_tag,
                             struct bindings *found) {
  const struct dynamic dynamic = dynamic_of(module);
  const Elf64_Rela *table = dynamic_pointer(dynamic, table_tag);
  const Elf64_Sym *symbols = dynamic_pointer(dynamic, DT_SYMTAB);
  const char *names = dynamic_pointer(dynamic, DT_STRTAB);
  const size_t count = table != NULL ? dynamic_number(dynamic, size_tag) / sizeof *table : 0;
  for (size_t i = 0; i < count; i++) {
    if (ELF64_R_SYM(table[i].r_info) == STN_UNDEF)
      continue;
    const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
    const char *name = names + symbol->st_name;
    const volatile uint64_t *slot = pointer_at(module->bias + table[i].r_offset);
    if (text_equal(name, CXX_PERSONALITY))
      found->personality = *slot;
    else if (text_equal(name, "_Unwind_RaiseException"))
      found->raise = *slot;
    if (symbol->st_shndx == SHN_UNDEF) {
      found->imports_unwinder |= text_after(name, "_Unwind_") != NULL;
      found->finds_modules |=
          text_equal(name, "dl_iterate_phdr") || text_equal(name, "_dl_find_object");
    }
  }
}

static struct bindings bindings_of(const struct module *module) {
  struct bindings found = {0};
  read_relocations(module, DT_RELA, DT_RELASZ, &found);
  read_relocations(module, DT_JMPREL, DT_PLTRELSZ, &found);
  return found;
}

static bool has_personality(const struct module *module) {
  const struct dwarf_section header = module_bytes(module, module->frames_header);
  uint64_t first;
  if (module->frames_header == 0 ||
      !dwarf_read_header(&header, module->frames_header, &first, &(struct fde_table){0}))
    return false;
  const struct dwarf_section frames = module_bytes(module, first);
  struct fde fde;
  for (const uint8_t *at = pointer_at(first); dwarf_next_fde(&frames, &at, &fde) == UNCOIL_OK;)
    if (fde.personality != 0)
      return true;
  return false;
}

static _Unwind_Reason_Code note_maker(struct _Unwind_Context *context, void *is_ours) {
  /* A libunwind's context is larger than the part that this reads, whatever it holds there. */
  *(bool *)is_ours = context_is_ours(context);
  return _URC_NORMAL_STOP;
}

/* Asks whichever unwinder the loader has bound for us. */
static bool own_calls_arrive(void) {
  bool is_ours = false;
  _Unwind_Backtrace(note_maker, &is_ours);
  return is_ours;
}

/* What was loaded before `last`, or with null, all that is loaded. */
struct predecessors {
  const struct module *last;
  bool has_runtime, has_unwinder, first_unwinder_is_uncoil;
};

static int note_predecessor(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct predecessors *found = data;
  if (found->last != NULL && info->dlpi_addr == found->last->bias)
    return 1;
  const struct module module = module_of_info(info);
  found->has_runtime |= module_exports(&module, CXX_PERSONALITY);
  if (!found->has_unwinder && offers_unwinder(&module)) {
    found->has_unwinder = true;
    found->first_unwinder_is_uncoil = has_uncoil(&module);
  }
  return 0;
}

static struct predecessors predecessors_of(const struct module *last) {
  struct predecessors found = {.last = last};
  dl_iterate_phdr(note_predecessor, &found);
  return found;
}

/* Whether the loader will bind a shared runtime to uncoil, at its first throw. One that an earlier
   dlopen brought in keeps the unwinder that came with it, though our own calls never see that. */
static bool runtime_will_arrive(void) {
  struct module self;
  if (!module_find(address_of(&context_maker), &self))
    return true;
  if (!offers_unwinder(&self)) {
    const struct predecessors all = predecessors_of(NULL);
    return !all.has_unwinder || all.first_unwinder_is_uncoil;
  }
  if (!own_calls_arrive())
    return false;
  if (was_loaded_with_program(address_of(&context_maker)))
    return true;
  const struct predecessors earlier = predecessors_of(&self);
  return !(earlier.has_runtime && earlier.has_unwinder) || earlier.first_unwinder_is_uncoil;
}

enum destination { TO_NOWHERE, TO_UNCOIL, TO_ANOTHER };

static enum destination to_uncoil_if(bool arrives) {
  return arrives ? TO_UNCOIL : TO_ANOTHER;
}

/* A slot that is not bound yet leads into its own file. One may also lead to a stub or a wrapper. */
static enum destination destination_from_runtime(const struct module *runtime, uint64_t raise) {
  struct module target;
  if (raise == 0)
    return to_uncoil_if(has_uncoil(runtime));
  if (module_find(raise, &target) && target.base != runtime->base && offers_unwinder(&target))
    return to_uncoil_if(has_uncoil(&target));
  return to_uncoil_if(runtime_will_arrive());
}

/* TO_NOWHERE if the file starts no throws, by itself or through a shared C++ runtime. */
static enum destination destination_from(const struct module *file) {
  const struct bindings bound = bindings_of(file);
  struct module runtime;
  if (bound.personality != 0)
    return module_find(bound.personality, &runtime) && module_exports(&runtime, CXX_PERSONALITY)
               ? destination_from_runtime(&runtime, bindings_of(&runtime).raise)
               : to_uncoil_if(runtime_will_arrive());
  const bool has_own_runtime =
      bound.raise != 0 || has_uncoil(file) ||
      (bound.finds_modules && !bound.imports_unwinder && has_personality(file));
  return has_own_runtime ? destination_from_runtime(file, bound.raise) : TO_NOWHERE;
}

PUBLIC __attribute__((noinline)) bool uncoil_is_active(void) {
  struct module file;
  enum destination found = TO_NOWHERE;
  /* A copy that only one file can call is there for that file, even after a tail call. */
  if ((module_find(address_of(&context_maker), &file) && !offers_unwinder(&file)) ||
      module_find(address_of(__builtin_return_address(0)), &file))
    found = destination_from(&file);
  if (found == TO_NOWHERE && module_of_program(&file))
    found = destination_from(&file);
  return found == TO_NOWHERE ? runtime_will_arrive() : found == TO_UNCOIL;
}
