/* Holds the quick ways from a table to a site against the full ones. */
#pragma once

#include "unwind/core/site/site.h"

/* For each register that the warm step restores, its place as an offset from the CFA; otherwise 0. */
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

static inline bool same_reader(struct reader a, struct reader b) {
  return a.at == b.at && a.end == b.end && a.failed == b.failed;
}

/* Whether the bytes at `at` mean the same with the short way for usual CIEs as without it. */
static inline bool usual_parser_agrees(const struct dwarf_section *section, const uint8_t *at) {
  struct fde quick, full = {.section = *section};
  const uncoil_status status = dwarf_parse_fde(section, at, &quick);
  if (status != dwarf_parse_any_fde(at, &full))
    return false;
  return status != UNCOIL_OK ||
         (quick.record == full.record && quick.cie_record == full.cie_record &&
          same_reader(quick.initial_instructions, full.initial_instructions) &&
          same_reader(quick.instructions, full.instructions) && quick.start == full.start &&
          quick.end == full.end && quick.lsda == full.lsda &&
          quick.personality == full.personality &&
          quick.personality_is_indirect == full.personality_is_indirect &&
          quick.code_alignment == full.code_alignment &&
          quick.data_alignment == full.data_alignment &&
          quick.return_column == full.return_column &&
          quick.pointer_encoding == full.pointer_encoding &&
          quick.is_signal_frame == full.is_signal_frame);
}

/* Whether the one-pass decoder, if it accepts the FDE, makes the site that the full rules make. */
static inline bool usual_decoder_agrees(const struct fde *fde, uint64_t address) {
  struct site quick, full;
  return !site_from_usual_fde(fde, address, &quick) ||
         (site_from_rules(fde, address, &full) == UNCOIL_OK && quick.shape == full.shape &&
          quick.cfa_offset == full.cfa_offset && quick.args_size == full.args_size);
}
