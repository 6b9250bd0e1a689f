#include "unwind/tools/cli/contents.h"

#include "unwind/core/base/text.h"
#include "unwind/core/dwarf/rules.h"
#include "unwind/core/modules/uncoil_note.h"
#include "unwind/tools/cli/platform.h"

uncoil_status take_next_fde(struct eh_frame *records, struct fde *fde) {
  if (records->first == NULL || records->count == 0)
    return UNCOIL_NO_TABLE;
  records->count--;
  return dwarf_next_fde(&records->section, &records->first, fde);
}

/* An unwinder must find modules, and has no use for another. This spares most files the search. */
static bool may_carry_unwinder(const struct elf *elf) {
  const struct elf_symbols symbols = elf_dynamic_symbols(elf);
  bool finds_modules = linkage_is_static(elf);
  Elf64_Sym symbol;
  const char *name;
  for (size_t i = 0; elf_symbol(&symbols, i, &symbol, &name); i++) {
    if (symbol.st_shndx != SHN_UNDEF)
      continue;
    if (text_after(name, "_Unwind_") != NULL)
      return false;
    finds_modules |= text_equal(name, "_dl_find_object") || text_equal(name, "dl_iterate_phdr");
  }
  return finds_modules;
}

static bool defines_symbol(const struct elf *elf, const char *name) {
  const struct elf_symbols all = elf_static_symbols(elf);
  return linkage_exports(elf, name) || elf_find_symbol(&all, name, &(Elf64_Sym){0});
}

/* LLVM's libunwind begins its messages so. */
static bool has_libunwind_messages(const struct elf *elf) {
  static const char prefix[] = "libunwind: %s";
  Elf64_Shdr section;
  const struct span text = elf_find_section(elf, ".rodata", &section)
                               ? elf_section_bytes(elf, &section)
                               : (struct span){0};
  return text.data != NULL && memmem(text.data, text.size, prefix, strlen(prefix)) != NULL;
}

static bool is_libgcc_entry_point(const struct fde *fde) {
  enum { PAST_PROLOGUE = 128 };
  struct rules rules;
  if (!fde_covers(fde, fde->start + PAST_PROLOGUE) ||
      dwarf_find_rules(fde, fde->start + PAST_PROLOGUE, &rules) != UNCOIL_OK)
    return false;
  register_set saved = 0;
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    if (rules.kind[number] == RULE_OFFSET)
      saved |= REGISTER_BIT(number);
  return is_saved_like_libgcc(saved & rules.mentioned);
}

enum unwinder_kind carried_unwinder(struct object *object) {
  const struct elf *elf = &object->elf;
  if (elf_find_note(elf, NOTE_NAME, NOTE_CODE_INDEX, &(struct elf_note){0}))
    return UNWINDER_UNCOIL;
  if (!may_carry_unwinder(elf))
    return UNWINDER_NONE;
  struct fde fde;
  for (struct eh_frame records = object_eh_frame(object);
       take_next_fde(&records, &fde) == UNCOIL_OK;)
    if (is_libgcc_entry_point(&fde))
      return UNWINDER_LIBGCC;
  /* Sanitizers define _Unwind_RaiseException, but only to pass the call on. */
  return defines_symbol(elf, "_Unwind_GetIP") || has_libunwind_messages(elf) ? UNWINDER_OTHER
                                                                             : UNWINDER_NONE;
}

bool exports_unwinder(const struct elf *elf) {
  return linkage_exports(elf, "_Unwind_GetIP");
}

uint64_t anchor_address(const struct elf *elf) {
  struct elf_note note;
  return elf_find_note(elf, NOTE_NAME, NOTE_ANCHOR, &note) ? elf_note_target(&note) : 0;
}

bool anchor_points_to(const struct elf *elf, size_t field, uint64_t address) {
  const uint64_t anchor = anchor_address(elf);
  return anchor != 0 && address != 0 && linkage_pointer_at(elf, anchor + field).address == address;
}

static const char *name_of_function(struct object *object, uint64_t address) {
  struct symbol symbol;
  if (object_find_symbol(object, address, &symbol) && symbol.start == address)
    return symbol.name;
  if (anchor_points_to(&object->elf, offsetof(struct anchor, luajit_personality), address))
    return "lj_err_unwind_dwarf";
  if (anchor_points_to(&object->elf, offsetof(struct anchor, cxx_personality), address))
    return "__gxx_personality_v0";
  return NULL;
}

struct referent personality_of(struct object *object, const struct fde *fde) {
  struct referent personality = fde->personality_is_indirect
                                    ? linkage_pointer_at(&object->elf, fde->personality)
                                    : linkage_function_at(&object->elf, fde->personality);
  if (personality.name == NULL && personality.address != 0)
    personality.name = name_of_function(object, personality.address);
  /* mold gives an import a stub, but not the stub's address. */
  const char *suffix = personality.name != NULL ? strstr(personality.name, "@plt") : NULL;
  if (suffix != NULL)
    return (struct referent){.name = arena_copy_text(&object->arena, personality.name,
                                                     (size_t)(suffix - personality.name))};
  /* Distributions strip LuaJIT. Unlike a compiler's personality, its own has no LSDA. */
  if (personality.name == NULL && personality.address != 0 && fde->lsda == 0 &&
      defines_symbol(&object->elf, "luaJIT_setmode"))
    personality.name = "LuaJIT's (presumed)";
  return personality;
}
