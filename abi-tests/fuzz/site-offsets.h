/* Shows what a site says, by letting the warm step loose on a frame made for the purpose. */
#pragma once

#include "unwind/core/step/site.h"

/* For each register that the step restores, its place as an offset from the CFA; otherwise 0. */
static inline uncoil_registers site_offsets(const struct site *site) {
  uint64_t frame[LAST_LISTED_SLOT];
  for (size_t i = 0; i < COUNT_OF(frame); i++)
    frame[i] = i * sizeof(uint64_t) - sizeof frame;
  uncoil_registers offsets = {0};
  shape_restore(site->shape, address_of(frame) + sizeof frame, offsets.value, NULL);
  offsets.value[UNCOIL_RSP] = 0;
  offsets.value[UNCOIL_RIP] = -sizeof(uint64_t);
  return offsets;
}

/* Whether the one-pass decoder, if it accepts the FDE, makes the site that the full rules make. */
static inline bool usual_decoder_agrees(const struct fde *fde, uint64_t address) {
  struct site quick, full;
  return !site_from_usual_fde(fde, address, &quick) ||
         (site_from_rules(fde, address, &full) == UNCOIL_OK && quick.shape == full.shape &&
          quick.cfa_offset == full.cfa_offset && quick.args_size == full.args_size);
}
