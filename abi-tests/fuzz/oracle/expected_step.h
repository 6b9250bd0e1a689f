/* What a step should give, worked out with none of uncoil's code: from readelf's row, and from libdw
   for what readelf does not print. */
#pragma once

#include <elfutils/libdw.h>

#include "abi-tests/fuzz/oracle/readelf.h"

struct expected_step {
  uint64_t value[UNCOIL_REGISTER_COUNT]; /* The caller's. */
  /* Those that the table leaves alone or calls undefined, which readelf shows alike. */
  register_set unruled;
  bool is_outermost;
};

/* False if libdw cannot give an expression, or if it has an operator that is not known here. */
bool expect_step(Dwarf_CFI *cfi, const struct span *span, const uncoil_registers *frame,
                 struct expected_step *step);

/* libdw refuses a CIE that has DW_CFA_restore, which GNU as can write, and readelf ignores that
   instruction there. libgcc takes it to remove the rule, and so does uncoil. */
bool libdw_has_row(Dwarf_CFI *cfi, uint64_t address);

bool is_undefined(Dwarf_CFI *cfi, const uncoil_registers *frame, uint64_t column);
