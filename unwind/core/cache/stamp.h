/* Proof that what was learnt about an address still holds. A stale site is the worst bug that we
   can have, so each carries a stamp, and is used only if the stamp can be made again.

   Where the code is     The value                   The witness
   a permanent module    STAMP_PERMANENT, the epoch  none
   any other module      STAMP_LOADED, the epoch     its load number
   registered code       the code entry's stamp      the code entry's address

   The epoch changes only when code is registered over a module's own. */
#pragma once

#include "unwind/core/step/lookup.h"

#define STAMP_PERMANENT (UINT64_C(1) << 62)
#define STAMP_LOADED (UINT64_C(1) << 63)

/* A value of 0 never holds. */
struct stamp {
  uint64_t value, witness;
};

/* What one walk has proved. Its frames are live, so their modules stay loaded until it ends. */
struct proofs {
  uint64_t
      permanent; /* That stamp's value. Read before any lookup, so no site outlives its epoch. */
  uint64_t loads[2]; /* The last load numbers that held, or LOAD_UNKNOWN. */
};

ALWAYS_INLINE void proofs_init(struct proofs *proofs) {
  proofs->permanent = atomic_load_explicit(&registry_epoch, memory_order_acquire) | STAMP_PERMANENT;
  proofs->loads[0] = proofs->loads[1] = LOAD_UNKNOWN;
}

ALWAYS_INLINE uint64_t proofs_loaded_value(const struct proofs *proofs) {
  return proofs->permanent + (STAMP_LOADED - STAMP_PERMANENT);
}

ALWAYS_INLINE bool proofs_have_load(const struct proofs *proofs, uint64_t load) {
  return load == proofs->loads[0] || load == proofs->loads[1];
}

ALWAYS_INLINE void proofs_add_load(struct proofs *proofs, uint64_t load) {
  proofs->loads[1] = proofs->loads[0];
  proofs->loads[0] = load;
}

/* Whether the module at `address`, which is in use, is still that load. Asks the loader once. */
ALWAYS_INLINE bool load_holds(struct proofs *proofs, uint64_t load, uint64_t address) {
  if (proofs_have_load(proofs, load))
    return true;
  if (module_load_number(address) != load)
    return false;
  proofs_add_load(proofs, load);
  return true;
}

/* Whether a stamp made for `address`, which a live frame is using, still holds. */
ALWAYS_INLINE bool stamp_holds(struct proofs *proofs, struct stamp stamp, uint64_t address) {
  if (stamp.value == proofs_loaded_value(proofs))
    return load_holds(proofs, stamp.witness, address);
  if (stamp.value == 0 || stamp.value >= STAMP_PERMANENT)
    return stamp.value == proofs->permanent;
  const struct code_entry *entry = pointer_at(stamp.witness);
  return atomic_load_explicit(&entry->stamp, memory_order_acquire) == stamp.value;
}

static inline struct stamp stamp_of_module(struct proofs *proofs, const struct module *module) {
  if (module_is_permanent(module))
    return (struct stamp){proofs->permanent, 0};
  if (module->load == LOAD_UNKNOWN)
    return (struct stamp){0, 0};
  if (!proofs_have_load(proofs, module->load))
    proofs_add_load(proofs, module->load);
  return (struct stamp){proofs_loaded_value(proofs), module->load};
}

static inline struct stamp stamp_of_lookup(struct proofs *proofs, const struct lookup *lookup) {
  return lookup->is_registered
             ? (struct stamp){lookup->registered.stamp, address_of(lookup->registered.entry)}
             : stamp_of_module(proofs, &lookup->module);
}
