/* How libuncoil-inspect takes a cursor past a provider's frame. Its find_fde says
   UNCOIL_PROVIDER_FAILED, and leaves an offer in the location. Programs copy a uncoil_target whole,
   `size` included, so that cannot gain a member for this. */
#pragma once

#include "unwind/core/base/memory.h"
#include "unwind/include/uncoil/trace.h"

struct chain_offer {
  /* Turns a frame's registers into its caller's. `memory` is the cursor's: a saved sample must not
     be continued by contexts that the process made later. */
  uncoil_status (*step)(void *data, const struct memory *memory, uncoil_registers *registers);
  void *data;
};

/* No section has this address, whatever another find_fde may have left behind. */
#define CHAIN_OFFER_MARK UINT64_C(0x6368616e6f666672)

static inline uncoil_fde_location location_with_offer(const struct chain_offer *offer) {
  return (uncoil_fde_location){.section = offer, .section_address = CHAIN_OFFER_MARK};
}

/* Null if there is none. */
static inline const struct chain_offer *offer_in_location(const uncoil_fde_location *location) {
  return location->section_address == CHAIN_OFFER_MARK ? location->section : NULL;
}
