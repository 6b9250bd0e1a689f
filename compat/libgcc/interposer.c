#include "compat/libgcc/others.h"

#include "unwind/libc/start_up_list.h"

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

/* One that the loader would have bound, had we not been preloaded: it came with the program, is in no
   unwinder, and has another definition after it to pass calls on to. Ours if there is none. */
static COLD fde_finder *find_displaced(void) {
  uint64_t interposer = 0;
  for (struct start_up_list at = start_up_first(); at.link != NULL; at = start_up_next(at)) {
    const uint64_t finder = definition_at(at, "_Unwind_Find_FDE");
    if (finder != 0 && interposer != 0)
      return (fde_finder *)pointer_at(interposer);
    if (finder != 0 && definition_at(at, "_Unwind_RaiseException") == 0)
      interposer = finder;
  }
  return own_fde_finder;
}

/* For code that we have no table for, while no interposer is bound. Or null. */
static fde_finder *second_finder(void) {
  static fde_finder *_Atomic displaced;
  if (displaced == NULL)
    displaced = find_displaced();
  return displaced != own_fde_finder ? displaced : libgcc_own_finder(0);
}

/* An interposer is asked about all code, as by libgcc. Where it only passes our answer back, that
   stands, and so can be cached. Any other finder is asked only where we have no table. */
uncoil_status hook_consult_interposer(uint64_t address, uncoil_status ours, struct fde *fde,
                                      struct origin *origin) {
  fde_finder *volatile bound = _Unwind_Find_FDE;
  fde_finder *finder = bound;
  if (LIKELY(finder == own_fde_finder)) {
    if (ours != UNCOIL_NO_TABLE || (finder = second_finder()) == NULL)
      return ours;
  } else if (ours == UNCOIL_PROVIDER_FAILED ||
             (is_in_unwinder(finder) &&
              (ours != UNCOIL_NO_TABLE || LOAD_RELAXED(shuns_unwinders)))) {
    return ours;
  }
  struct dwarf_eh_bases bases = {0};
  const void *record = finder(pointer_at(address), &bases);
  if (record == NULL || (ours == UNCOIL_OK && record == fde->record))
    return ours;
  *origin = (struct origin){0};
  fde->section =
      believed_section((struct table_bases){address_of(bases.tbase), address_of(bases.dbase)});
  if (dwarf_parse_fde_in_place(record, fde) != UNCOIL_OK)
    return UNCOIL_BAD_TABLE;
  return fde_covers(fde, address) ? UNCOIL_OK : UNCOIL_NO_TABLE;
}
