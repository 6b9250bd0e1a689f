/* Proof that what was learnt about an address still holds. A stale site is the worst bug that we
   can have, so each carries a stamp, and is used only if the stamp can be made again.

   Where the code is     The value                                 The witness
   a permanent module    STAMP_PERMANENT and the epoch             none
   any other module      STAMP_LOADED, the epoch and its load      none
   registered code       the code entry's stamp                    the code entry's address

   The epoch changes only when code is registered over a module's own. */
#pragma once

#include "unwind/core/site/lookup.h"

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
  uint64_t loaded[2]; /* The last STAMP_LOADED values that held; until then, `permanent` too. */
};

ALWAYS_INLINE void proofs_init(struct proofs *proofs) {
  proofs->permanent = proofs->loaded[0] = proofs->loaded[1] =
      atomic_load_explicit(&registry_overlay_count, memory_order_acquire) | STAMP_PERMANENT;
}

ALWAYS_INLINE bool proofs_have(const struct proofs *proofs, uint64_t value) {
  return LIKELY(value == proofs->permanent) || value == proofs->loaded[0] ||
         value == proofs->loaded[1];
}

ALWAYS_INLINE void proofs_add(struct proofs *proofs, uint64_t value) {
  proofs->loaded[1] = proofs->loaded[0];
  proofs->loaded[0] = value;
}

/* 0 if the load is unknown, or it and the epoch do not fit. */
ALWAYS_INLINE uint64_t stamp_of_load(const struct proofs *proofs, uint64_t load) {
  enum { LOAD_BITS = 40, EPOCH_BITS = 22 };
  const uint64_t epoch = proofs->permanent - STAMP_PERMANENT;
  if (UNLIKELY((load - 1) >> LOAD_BITS != 0 || epoch >> EPOCH_BITS != 0))
    return load == LOAD_PERMANENT ? proofs->permanent : 0;
  return STAMP_LOADED | epoch << LOAD_BITS | (load - 1);
}

/* Whether the module at `address`, which is in use, still has that stamp. Asks the loader once. */
ALWAYS_INLINE bool module_stamp_holds(struct proofs *proofs, uint64_t value, uint64_t address) {
  if (proofs_have(proofs, value))
    return true;
  if (value < STAMP_LOADED || stamp_of_load(proofs, module_load_number(address)) != value)
    return false;
  proofs_add(proofs, value);
  return true;
}

/* Whether a stamp made for `address`, which a live frame is using, still holds. */
ALWAYS_INLINE bool stamp_holds(struct proofs *proofs, struct stamp stamp, uint64_t address) {
  if (stamp.value - 1 >= STAMP_PERMANENT - 1)
    return module_stamp_holds(proofs, stamp.value, address);
  const struct code_range *entry = pointer_at(stamp.witness);
  return atomic_load_explicit(&entry->stamp, memory_order_acquire) == stamp.value;
}

static inline struct stamp stamp_of_module(struct proofs *proofs, const struct module *module) {
  const uint64_t value = stamp_of_load(proofs, module->load);
  if (value != 0 && !proofs_have(proofs, value))
    proofs_add(proofs, value);
  return (struct stamp){value, 0};
}

static inline struct stamp stamp_of_lookup(struct proofs *proofs, const struct lookup *lookup) {
  return lookup->is_registered
             ? (struct stamp){lookup->registered.stamp, address_of(lookup->registered.range)}
             : stamp_of_module(proofs, &lookup->module);
}
