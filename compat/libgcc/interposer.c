#include "compat/libgcc/interposer.h"

#include "compat/libgcc/libgcc_behind.h"
#include "unwind/core/modules/dynamic.h"

static START_UP_DATA atomic_bool shuns_unwinders;

void interposer_shun_unwinders(void) {
  STORE_RELAXED(shuns_unwinders, true);
}

/* What the loader has bound never changes, so this is worked out once. */
static bool is_in_unwinder(fde_finder *bound) {
  static _Atomic enum { UNKNOWN, YES, NO } answer;
  struct module module;
  if (LOAD_RELAXED(answer) == UNKNOWN)
    STORE_RELAXED(answer,
                  module_find((uintptr_t)bound, &module) &&
                          dynamic_definition(dynamic_of(&module), "_Unwind_RaiseException") != 0
                      ? YES
                      : NO);
  return LOAD_RELAXED(answer) == YES;
}

/* One that the loader would have bound, had we not been preloaded. Ours if there is none. */
static fde_finder *displaced_finder(void) {
  static fde_finder *_Atomic known;
  fde_finder *finder = LOAD_RELAXED(known);
  if (finder == NULL) {
    finder = libc_find_interposer();
    STORE_RELAXED(known, finder = finder != NULL ? finder : own_fde_finder);
  }
  return finder;
}

/* Nothing says how far its FDE and CIE go, and libgcc does not ask. */
static uncoil_status believe(const void *record, const struct dwarf_eh_bases *bases,
                             uint64_t address, struct lookup *lookup) {
  lookup->is_registered = true;
  lookup->registered = (struct found_code){0};
  lookup->fde.section = (struct dwarf_section){.begin = pointer_at(PAGE_BYTES),
                                               .end = pointer_at(INT64_MAX),
                                               .text_base = address_of(bases->tbase),
                                               .data_base = address_of(bases->dbase),
                                               .memory = &believed_memory};
  if (dwarf_parse_fde_in_place(record, &lookup->fde) != UNCOIL_OK)
    return UNCOIL_BAD_TABLE;
  return fde_covers(&lookup->fde, address) ? UNCOIL_OK : UNCOIL_NO_TABLE;
}

/* An interposer is asked about all code, as by libgcc. Where it only passes our answer back, that
   stands, and so can be cached. Any other finder is asked only where we have no table. */
uncoil_status hook_consult_interposer(uint64_t address, uncoil_status ours, struct lookup *lookup) {
  fde_finder *volatile bound = _Unwind_Find_FDE;
  fde_finder *finder = bound;
  if (LIKELY(finder == own_fde_finder)) {
    if (ours != UNCOIL_NO_TABLE || ((finder = displaced_finder()) == own_fde_finder &&
                                    (finder = libgcc_adopted_finder()) == NULL))
      return ours;
  } else if (lookup->provider != NULL ||
             (is_in_unwinder(finder) &&
              (ours != UNCOIL_NO_TABLE || LOAD_RELAXED(shuns_unwinders)))) {
    return ours;
  }
  struct dwarf_eh_bases bases = {0};
  const void *record = finder(pointer_at(address), &bases);
  if (record == NULL || (ours == UNCOIL_OK && record == lookup->fde.record))
    return ours;
  return believe(record, &bases, address, lookup);
}
