#include "abi-tests/fuzz/oracle/routes.h"

#include "abi-tests/fuzz/oracle/made_up_stack.h"
#include "unwind/core/walk/walk.h"
#include "unwind/trace/array_walk.h"

static enum route_outcome by_full_rules(const struct fde *fde, const uncoil_registers *frame,
                                        uncoil_registers *caller) {
  struct caller found;
  const uncoil_status status = caller_by_table(fde, frame, &stack.memory, &found, NULL);
  *caller = found.registers;
  /* A table that gives the return address no rule ends a walk too. */
  if (status == UNCOIL_NO_RULES)
    caller->value[UNCOIL_PC] = 0;
  return status == UNCOIL_OK || status == UNCOIL_NO_RULES ? ROUTE_STEPPED : ROUTE_FAILED;
}

/* As a throw steps. */
static enum route_outcome by_site(const struct site *site, const uncoil_registers *frame,
                                  uncoil_registers *caller) {
  if ((site->shape & SITE_COMPLEX) != 0)
    return ROUTE_DECLINED;
  struct walk walk = {.registers = *frame, .site = *site};
  walk_begin(&walk, true);
  const uncoil_status status = walk_step(&walk, NULL);
  *caller = walk.registers;
  return status == UNCOIL_OK ? ROUTE_STEPPED : ROUTE_FAILED;
}

static enum route_outcome by_shape(const struct fde *fde, const uncoil_registers *frame,
                                   uncoil_registers *caller) {
  struct site site;
  if (site_from_rules(fde, lookup_address(frame), &site) != UNCOIL_OK)
    return ROUTE_FAILED;
  return by_site(&site, frame, caller);
}

/* readelf's rows do not show these, so they are held against the site from the full rules. */
static bool has_same_landing(const struct fde *fde, const uncoil_registers *frame,
                             const struct site *site) {
  struct site full;
  return site_from_rules(fde, lookup_address(frame), &full) == UNCOIL_OK &&
         site->args_size == full.args_size && site->function_start == fde->start &&
         site->lsda == fde->lsda && site->personality == fde->personality &&
         (site->shape & SITE_HAS_WORK) == (full.shape & SITE_HAS_WORK);
}

static enum route_outcome by_one_pass(const struct fde *fde, const uncoil_registers *frame,
                                      uncoil_registers *caller) {
  struct site site;
  if (!site_from_usual_fde(fde, lookup_address(frame), &site))
    return ROUTE_DECLINED;
  return has_same_landing(fde, frame, &site) ? by_site(&site, frame, caller) : ROUTE_FAILED;
}

/* The site that the caches are given. */
static bool decode(const struct fde *fde, const uncoil_registers *frame, struct site *site) {
  return site_from_usual_fde(fde, lookup_address(frame), site) ||
         site_from_rules(fde, lookup_address(frame), site) == UNCOIL_OK;
}

static enum route_outcome by_cache(const struct fde *fde, const uncoil_registers *frame,
                                   uncoil_registers *caller) {
  struct site site, recalled;
  if (!decode(fde, frame, &site))
    return ROUTE_FAILED;
  const uint64_t pc = frame->value[UNCOIL_PC];
  struct checked_stamps checked;
  checked_init(&checked);
  cache_open();
  site_hint hint;
  site_keep(frame, &site, (struct stamp){.value = checked.permanent}, &hint);
  hint = site_home(pc);
  if (!site_recall(&hint, pc, false, &checked, SITE_PART_ALL, &recalled, NULL))
    return ROUTE_DECLINED;
  return has_same_landing(fde, frame, &recalled) ? by_site(&recalled, frame, caller) : ROUTE_FAILED;
}

/* A backtrace into an array of two stops at the caller, without stepping from it. */
static enum route_outcome by_backtrace_cache(const struct fde *fde, const uncoil_registers *frame,
                                             uncoil_registers *caller) {
  struct site site;
  if (!decode(fde, frame, &site))
    return ROUTE_FAILED;
  void *addresses[2];
  struct array_walk walk = {.pc = frame->value[UNCOIL_PC],
                            .sp = frame->value[UNCOIL_SP],
                            .fp = frame->value[UNCOIL_FP],
                            .at = addresses,
                            .end = addresses + COUNT_OF(addresses),
                            .reach = {.low = stack.low, .high = stack.high}};
  array_walk_begin(&walk);
  outline_keep(walk.pc, outline_of_site(&site, walk.checked.permanent), &walk.hint);
  array_walk_begin(&walk);
  const enum array_outcome outcome = array_walk_run(&walk);
  if (walk.at == addresses)
    return ROUTE_DECLINED;
  const bool is_outermost = outcome == ARRAY_IS_DONE && walk.pc == frame->value[UNCOIL_PC];
  caller->value[UNCOIL_PC] = is_outermost ? 0 : walk.pc;
  caller->value[UNCOIL_SP] = walk.sp;
  caller->value[UNCOIL_FP] = walk.fp;
  caller->known = POSITION_REGISTERS | REGISTER_BIT(UNCOIL_FP);
  return address_of(addresses[0]) == frame->value[UNCOIL_PC] ? ROUTE_STEPPED : ROUTE_FAILED;
}

const struct route routes[ROUTE_COUNT] = {
    {"the full rules", by_full_rules, ALL_REGISTERS},
    {"the shape", by_shape, ALL_REGISTERS},
    {"the one-pass decoder", by_one_pass, ALL_REGISTERS},
    {"the cache", by_cache, ALL_REGISTERS},
    {"the backtrace cache", by_backtrace_cache, POSITION_REGISTERS | REGISTER_BIT(UNCOIL_FP)},
};
