#include "unwind/core/walk/walk.h"

#include "unwind/core/base/settings.h"

_Static_assert(offsetof(struct walk, registers.value) == 0 &&
                   offsetof(struct walk, shadow_stack) == sizeof(uncoil_registers) &&
                   sizeof(struct walk) <= WALK_BYTES && WALK_BYTES % 16 == 0,
               "as the entry points capture it");

static void update_limit(struct walk *walk) {
  const bool is_at_call = (walk->registers.known & ~walk->carried) == CALL_REGISTERS &&
                          walk->registers.interrupted == 0 && walk->cfa_gap == 0;
  walk->limit = is_at_call ? reach_limit(&walk->reach, walk_sp(walk)) : 0;
}

/* `walk->reach` is that of the running stack. */
static void begin_from_here(struct walk *walk) {
  walk_reset(walk, 0);
  checked_init(&walk->checked);
  walk->shadow_stack = 0;
  if (walk->registers.interrupted != 0)
    reach_follow_signal(&walk->reach, walk_sp(walk));
  update_limit(walk);
}

void walk_begin_anywhere(struct walk *walk) {
  reach_begin_here(&walk->reach);
  begin_from_here(walk);
}

void registers_in_ucontext(uint64_t ucontext, uncoil_registers *registers, uint64_t *saved_at) {
  FOR_EACH_REGISTER (number)
    registers->value[number] = load_word(place_in_ucontext(ucontext, number));
  if (saved_at != NULL)
    FOR_EACH_REGISTER (number)
      saved_at[number] = place_in_ucontext(ucontext, number);
  registers->known = ALL_REGISTERS;
  registers->interrupted = 1;
}

bool walk_begin_at_signal(struct walk *walk, const void *ucontext) {
  const uint64_t context = address_of(ucontext);
  reach_begin_here(&walk->reach);
  /* The kernel's is a little above us, but a copy may be anywhere. */
  struct stack_reach reach = walk->reach;
  if (!reach_extend(&reach, 0, context, context + UCONTEXT_BYTES))
    return false;
  if (reach.start != 0)
    walk->reach = reach;
  registers_in_ucontext(context, &walk->registers, NULL);
  begin_from_here(walk);
  return true;
}

/* For a frame that no table covers. Unless it is in a stub, the walk ends here. */
static NOINLINE uncoil_status describe_tableless(struct walk *walk, bool is_in_module) {
  struct local_program local;
  struct caller caller;
  walk->site = (struct site){.shape = SITE_COMPLEX};
  if (caller_of_stub(local_program(&local, &walk->open), &walk->registers, MEMORY_NEAR(walk->reach),
                     &caller) != UNCOIL_NO_TABLE)
    return UNCOIL_OK;
  if (is_in_module) /* As at the start of a fiber. */
    reach_ended_well(&walk->reach);
  const bool is_frame = walk->registers.interrupted != 0 || local.page_read != 0 ||
                        local_address_is_mapped(walk_pc(walk));
  return is_frame ? UNCOIL_NO_TABLE : UNCOIL_BAD_ADDRESS;
}

static NOINLINE uncoil_status learn(struct walk *walk, bool for_throw) {
  struct stamp stamp;
  uncoil_status status = site_from_tables(&walk->registers, &walk->checked, &walk->open, for_throw,
                                          &walk->site, &stamp);
  if (status == UNCOIL_OK)
    site_keep(&walk->registers, &walk->site, stamp, &walk->hint);
  else if (status == UNCOIL_NO_TABLE)
    status = describe_tableless(walk, stamp.value != 0);
  stats_add(UNCOIL_COUNT_CACHE_MISSES, 1);
  if (UNLIKELY(setting_is_on(SETTING_LOG)))
    log_frame(walk, status);
  return status;
}

uncoil_status walk_describe_any(struct walk *walk, bool for_throw) {
  const bool is_interrupted = walk->registers.interrupted != 0;
  if (walk_pc(walk) == 0 && !is_interrupted)
    return UNCOIL_END_OF_STACK;
  if (walk_recall(walk, &walk->hint, is_interrupted, for_throw))
    return UNCOIL_OK;
  return learn(walk, for_throw);
}

static uint64_t ucontext_of(const struct caller *caller) {
  return caller->return_slot - place_in_ucontext(0, UNCOIL_PC);
}

uncoil_status walk_move_to(struct walk *walk, const struct caller *caller) {
  const uncoil_status status = progress_check(&walk->guard, &walk->registers, caller);
  if (status != UNCOIL_OK)
    return status;
  walk->registers = caller->registers;
  walk->carried = caller->carried;
  walk->found_by = caller->found_by;
  walk->cfa_gap =
      (caller->is_in_ucontext ? libgcc_signal_cfa(ucontext_of(caller), caller->cfa) : caller->cfa) -
      walk_sp(walk);
  walk->depth++;
  if (caller->found_by == UNCOIL_FOUND_BY_SIGNAL_CONTEXT)
    reach_follow_signal(&walk->reach, walk_sp(walk));
  update_limit(walk);
  return UNCOIL_OK;
}

/* What a step must do besides, if the frame is really to be left. */
static void leave_for_good(struct caller *caller) {
  if (SIGNS_RETURN_ADDRESSES && caller->was_signed)
    caller->registers.value[UNCOIL_PC] =
        authenticated(caller->registers.value[caller->signed_register], caller->cfa, caller->marks);
  if (caller->is_in_ucontext)
    abandon_ucontext(ucontext_of(caller));
}

static NOINLINE uncoil_status step_by_rules(struct walk *walk, uint64_t *saved_at) {
  struct stack_reach reach = walk->reach;
  const struct memory stack = {reach_read, &reach};
  struct local_program local;
  struct caller caller;
  const uncoil_status status = (walk->site.shape & SITE_IRREGULAR) == SITE_SIGNAL
                                   ? caller_of_signal(&walk->registers, &stack, &caller, saved_at)
                                   : caller_in(local_program(&local, &walk->open), &walk->registers,
                                               &stack, &caller, saved_at);
  if (status != UNCOIL_OK)
    return status;
  if (reach_holds(&reach, caller.return_slot, caller.return_slot + SLOT_BYTES))
    walk->reach = reach;
  if (walk->reach.is_throw)
    leave_for_good(&caller);
  return walk_move_to(walk, &caller);
}

static bool has_shape(const struct walk *walk) {
  return (walk->site.shape & SITE_COMPLEX) == 0 && site_kind(walk->site.shape) != SITE_SIGNAL &&
         (walk->registers.known & CALL_REGISTERS) == CALL_REGISTERS;
}

/* False unless the whole frame is within reach. */
static bool step_realigned(struct walk *walk, uint64_t *saved_at) {
  uint64_t *const value = walk->registers.value;
  const uint64_t fp = value[UNCOIL_FP], top = fp + FRAME_LINK_BYTES;
  const uint64_t limit = reach_limit(&walk->reach, walk_sp(walk));
  if (fp < walk_sp(walk) || fp >= limit || top > limit)
    return false;
  const uint64_t cfa = load_word(fp - walk->site.cfa_offset);
  if (cfa < top || cfa > limit)
    return false;
  walk_take_step(walk, walk->site.shape, top, saved_at);
  value[UNCOIL_SP] = cfa;
  value[UNCOIL_PC] = load_word(cfa - SLOT_BYTES);
  if (saved_at != NULL)
    saved_at[UNCOIL_PC] = cfa - SLOT_BYTES;
  return true;
}

static bool step_by_shape(struct walk *walk, uint64_t *saved_at) {
  const uint64_t shape = walk->site.shape;
  if (site_kind(shape) == SITE_REALIGNED)
    return step_realigned(walk, saved_at);
  const uint64_t sp = walk_sp(walk);
  const uint64_t cfa = site_cfa(&walk->site, sp, walk->registers.value[UNCOIL_FP]);
  if (site_kind(shape) == SITE_OUTERMOST) {
    reach_ended_well(&walk->reach);
    walk->registers.value[UNCOIL_PC] = 0;
    walk->registers.value[UNCOIL_SP] = cfa;
    walk->depth++;
    return true;
  }
  if (cfa <= sp || cfa - sp < SLOT_BYTES ||
      !reach_extend(&walk->reach, (shape & SITE_CFA_FROM_FP) != 0 ? 0 : sp,
                    cfa - shape_depth(shape), cfa))
    return false;
  walk_take_step(walk, shape, cfa, saved_at);
  return true;
}

uncoil_status walk_step_any(struct walk *walk, uint64_t *saved_at) {
  if (!has_shape(walk) || !step_by_shape(walk, saved_at))
    return step_by_rules(walk, saved_at);
  const register_set restored = shape_scratch(walk->site.shape);
  walk->carried = walk->registers.known & SCRATCH_REGISTERS & ~restored;
  walk->registers.known |= restored;
  walk->registers.interrupted = 0;
  walk->cfa_gap = 0;
  walk->found_by = UNCOIL_FOUND_BY_TABLE;
  update_limit(walk);
  return UNCOIL_OK;
}

uint64_t walk_cfa(struct walk *walk) {
  if (has_shape(walk) && site_kind(walk->site.shape) != SITE_REALIGNED)
    return site_cfa(&walk->site, walk_sp(walk), walk->registers.value[UNCOIL_FP]);
  struct local_program local;
  struct caller caller;
  caller_in(local_program(&local, &walk->open), &walk->registers, MEMORY_NEAR(walk->reach), &caller,
            NULL);
  return caller.cfa;
}
