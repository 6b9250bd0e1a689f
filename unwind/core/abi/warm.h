/* The warm route through either phase: a walk over cached sites, with all that a step waits for in
   the CPU's registers. Of struct walk it uses only the registers and the checked stamps. Where it
   cannot go on, warm_leave makes a whole walk of it, and the general route carries on from there. */
#pragma once

#include "unwind/core/walk/walk.h"

struct warm {
  struct walk *walk;
  uint64_t sp, pc; /* The walk's are not kept up. */
  uint64_t depth, limit;
  site_hint hint;
  struct site site; /* The part that warm_describe was asked for. */
};

ALWAYS_INLINE struct warm warm_begin(struct walk *walk, uint64_t pc, uint64_t sp, uint64_t limit) {
  return (struct warm){.walk = walk, .sp = sp, .pc = pc, .limit = limit, .hint = site_home(pc)};
}

ALWAYS_INLINE bool warm_describe(struct warm *warm, enum site_part part) {
  return site_recall(&warm->hint, warm->pc, false, &warm->walk->checked, part, &warm->site, NULL);
}

ALWAYS_INLINE bool warm_step(struct warm *warm) {
  uint64_t *value = warm->walk->registers.value;
  uint64_t cfa;
  if (!step_is_usual(&warm->site, warm->sp, &value[UNCOIL_FP], warm->limit, &cfa))
    return false;
  shape_step(warm->site.shape, cfa, value, NULL);
  warm->sp = cfa;
  warm->pc = shape_return_address(warm->site.shape, cfa, true);
  warm->depth++;
  return true;
}

ALWAYS_INLINE void warm_leave(const struct warm *warm) {
  struct walk *walk = warm->walk;
  walk->registers.value[UNCOIL_SP] = warm->sp;
  walk->registers.value[UNCOIL_PC] = warm->pc;
  walk->depth = warm->depth;
  walk->hint = site_home(warm->pc);
  walk_complete(walk, true);
}
