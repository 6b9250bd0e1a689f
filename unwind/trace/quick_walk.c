#include "unwind/trace/quick_walk.h"

#include "unwind/core/base/settings.h"
#include "unwind/core/stack/other_stacks.h"
#include "unwind/core/step/signal_frame.h"
#include "unwind/trace/dense.h"
#include "unwind/trace/guess.h"
#include "unwind/trace/past_guesses.h"

struct quick_frame {
  uint64_t ip, sp, rbp;
  uint64_t limit; /* All is readable from `sp` up to here. */
  uint64_t
      one_stack_limit; /* How far `limit` has risen with no gap that could hide another stack. */
  void **at;           /* Where this frame's address goes. */
  bool is_interrupted;
  bool may_guess;
  bool has_descended; /* A signal's context has led down to another stack. */
};

enum quick_outcome { QUICK_GOES_ON, QUICK_IS_DONE, QUICK_STOPS };

/* %rbp is seldom needed, so it is loaded only then: by the last word that saved it, and the slot of
   the return address in that frame. */
struct saved_rbp {
  uint64_t word, return_slot;
};

ALWAYS_INLINE uint64_t load_rbp(struct saved_rbp saved) {
  return load_word(saved.return_slot - ((saved.word & DENSE_RBP) >> DENSE_RBP_SHIFT) * SLOT_BYTES);
}

/* Without a branch, since which functions save it is hard to predict. Compilers would make one. */
ALWAYS_INLINE void note_rbp(struct saved_rbp *saved, uint64_t word, uint64_t return_slot) {
  __asm__("testl %4, %k2; cmovnzq %2, %0; cmovnzq %3, %1"
          : "+&r"(saved->word), "+r"(saved->return_slot)
          : "r"(word), "r"(return_slot), "i"(DENSE_RBP)
          : "cc");
}

/* Goes on for as long as the dense table has the step. */
ALWAYS_INLINE enum quick_outcome follow_words(struct quick_frame *frame, void **end) {
  const uint64_t last_slot = frame->limit - SLOT_BYTES;
  uint64_t ip = frame->ip;
  uint64_t slot = frame->sp - SLOT_BYTES; /* Where `ip` came from. */
  struct saved_rbp saved = {0, address_of(&frame->rbp)};
  void **at = frame->at;
  uint64_t word;
  do {
    word = dense_find(ip);
    uint64_t base = slot, slots = word & DENSE_SMALL_SLOTS;
    if (UNLIKELY((word & DENSE_SMALL) == 0)) {
      slots = word & DENSE_SLOTS;
      if ((word & DENSE_FROM_RBP) != 0)
        base = load_rbp(saved) - SLOT_BYTES;
      if (slots == 0 || base < slot || base > last_slot)
        break;
    }
    const uint64_t next_slot = base + slots * SLOT_BYTES;
    if (UNLIKELY(next_slot > last_slot))
      break;
    *at++ = pointer_at(ip);
    __asm__("" : "+r"(base)); /* Or the load would wait for that sum. */
    ip = load_word(base + slots * SLOT_BYTES);
    slot = next_slot;
    note_rbp(&saved, word, slot);
  } while (at < end);
  if (LIKELY((word & DENSE_OUTERMOST) != 0)) {
    *at = pointer_at(ip);
    frame->at = at + 1;
    return QUICK_IS_DONE;
  }
  frame->ip = ip;
  frame->sp = slot + SLOT_BYTES;
  frame->rbp = load_rbp(saved);
  frame->at = at;
  return at < end ? QUICK_GOES_ON : QUICK_STOPS;
}

/* Goes on by the site cache through the ordinary frames of one load, which the walk has proved. */
static NOINLINE struct ring_entry *follow_load(struct quick_frame *frame, struct ring_entry *entry,
                                               uint64_t stamp, void **end) {
  const uint64_t limit = frame->limit;
  uint64_t ip = frame->ip, sp = frame->sp, rbp = frame->rbp;
  void **at = frame->at;
  while (at < end) {
    struct ring_entry *next = ring_guess(entry, ip);
    const uint32_t sequence = entry_begin_reading(next);
    if (UNLIKELY(LOAD_RELAXED(next->key) != ip || LOAD_RELAXED(next->stamp) != stamp))
      break;
    const uint64_t shape = LOAD_RELAXED(next->site.shape);
    const uint32_t cfa_offset = LOAD_RELAXED(next->offset);
    if (UNLIKELY(!entry_was_steady(next, sequence)))
      break;
    const uint64_t cfa = shape_cfa(shape, cfa_offset, sp, rbp);
    if (!frame_is_warm(shape, sp, cfa, limit))
      break;
    if (shape_rbp_slot(shape) != 0) {
      if (UNLIKELY(cfa - sp < shape_rbp_slot(shape) * SLOT_BYTES))
        break;
      rbp = load_word(cfa - shape_rbp_slot(shape) * SLOT_BYTES);
    }
    *at++ = pointer_at(ip);
    ip = load_word(cfa - SLOT_BYTES);
    sp = cfa;
    entry = next;
  }
  frame->ip = ip;
  frame->sp = sp;
  frame->rbp = rbp;
  frame->at = at;
  return entry;
}

/* Whether [low, high) is readable. If so, `limit` holds for a frame whose %rsp is `high`. */
ALWAYS_INLINE bool can_read(struct quick_frame *frame, uint64_t low, uint64_t high) {
  if (LIKELY(low >= frame->sp && high <= frame->limit))
    return true;
  frame->limit = stack_check(low >= frame->sp && low < frame->limit ? frame->limit : low, high);
  return frame->limit != 0;
}

ALWAYS_INLINE bool cross_signal(struct quick_frame *frame) {
  const uint64_t context = frame->sp;
  const uint64_t end = place_in_ucontext(context, UNCOIL_RIP) + SLOT_BYTES;
  if (end < context || !can_read(frame, context, end))
    return false;
  other_stacks_note_signal(context, end);
  frame->ip = load_word(place_in_ucontext(context, UNCOIL_RIP));
  frame->sp = load_word(place_in_ucontext(context, UNCOIL_RSP));
  frame->rbp = load_word(place_in_ucontext(context, UNCOIL_RBP));
  frame->is_interrupted = true;
  if (frame->sp >= end)
    return true;
  /* A second descent might be a circle, which only a full walk can tell. */
  frame->limit = 0;
  const bool is_first = !frame->has_descended;
  frame->has_descended = true;
  return is_first;
}

ALWAYS_INLINE bool pop_frame(struct quick_frame *frame, uint64_t shape, uint32_t cfa_offset) {
  const uint64_t cfa = shape_cfa(shape, cfa_offset, frame->sp, frame->rbp);
  const uint64_t rbp_slot = shape_rbp_slot(shape);
  const uint64_t lowest = cfa - (rbp_slot != 0 ? rbp_slot : 1) * SLOT_BYTES;
  const uint64_t old_limit = frame->limit;
  if (UNLIKELY(cfa <= frame->sp || cfa - frame->sp < SLOT_BYTES || lowest > cfa ||
               !can_read(frame, lowest, cfa)))
    return false;
  if (old_limit == frame->one_stack_limit && !frame->is_interrupted &&
      step_keeps_stack(shape, old_limit, lowest))
    frame->one_stack_limit = frame->limit;
  frame->ip = load_word(cfa - SLOT_BYTES);
  frame->sp = cfa;
  frame->rbp = rbp_slot != 0 ? load_word(lowest) : frame->rbp;
  frame->is_interrupted = false;
  return true;
}

/* What a prologue leaves at %rbp: the caller's, and the return address. */
enum { LINK_BYTES = 2 * SLOT_BYTES };

/* Anything but a frame within the known stack is left to a full walk. */
ALWAYS_INLINE bool pop_realigned(struct quick_frame *frame, uint32_t distance) {
  const uint64_t rbp = frame->rbp;
  if (rbp >= frame->limit || frame->limit - rbp < LINK_BYTES || rbp < frame->sp ||
      rbp - frame->sp < distance)
    return false;
  const uint64_t cfa = load_word(rbp - distance);
  if (cfa < rbp + LINK_BYTES || cfa > frame->limit)
    return false;
  frame->ip = load_word(cfa - SLOT_BYTES);
  frame->sp = cfa;
  frame->rbp = load_word(rbp);
  frame->is_interrupted = false;
  return true;
}

ALWAYS_INLINE bool leave_frame(struct quick_frame *frame, uint64_t shape, uint32_t cfa_offset) {
  if (LIKELY((shape & SITE_IRREGULAR) == 0))
    return pop_frame(frame, shape, cfa_offset);
  if ((shape & SITE_COMPLEX) == 0)
    return cross_signal(frame);
  return (shape & SITE_REALIGNED) != 0 && pop_realigned(frame, cfa_offset);
}

ALWAYS_INLINE void follow_link(struct quick_frame *frame) {
  *frame->at++ = pointer_at(frame->ip);
  frame->ip = load_word(frame->rbp + SLOT_BYTES);
  frame->sp = frame->rbp + LINK_BYTES;
  frame->rbp = load_word(frame->rbp);
}

static NOINLINE enum quick_outcome repeat_guesses(struct quick_frame *frame,
                                                  const struct proofs *proofs, void **end) {
  const uint64_t ip = frame->ip, rbp = frame->rbp;
  if (!frame->may_guess || frame->is_interrupted)
    return QUICK_STOPS;
  if (past_guesses_have(ip, 0, proofs)) {
    *frame->at++ = pointer_at(ip);
    return QUICK_IS_DONE;
  }
  if (!may_be_frame_pointer(frame->sp, rbp) || rbp > rbp + LINK_BYTES ||
      !can_read(frame, rbp, rbp + LINK_BYTES) ||
      !past_guesses_have(ip, load_word(rbp + SLOT_BYTES), proofs))
    return QUICK_STOPS;
  /* Such frames come in runs. The next may have a table and junk in %rbp, so it gets no probe. */
  struct quick_frame next = *frame;
  do
    follow_link(&next);
  while (next.at < end && may_be_frame_pointer(next.sp, next.rbp) &&
         next.rbp <= next.limit - LINK_BYTES && load_word(next.rbp + SLOT_BYTES) != 0 &&
         past_guess_is_permanent(next.ip, load_word(next.rbp + SLOT_BYTES), proofs));
  *frame = next;
  return QUICK_GOES_ON;
}

/* Goes on by the site cache, until it has left a frame that could have a word. Interrupted frames
   get none: their addresses are ever new, and would fill the table. */
static NOINLINE enum quick_outcome follow_sites(struct quick_frame *frame, struct walk *walk,
                                                void **end) {
  struct ring_entry *entry = walk->entry;
  while (frame->at < end) {
    const uint64_t ip = frame->ip, key = ip + frame->is_interrupted;
    uint64_t shape;
    uint32_t cfa_offset;
    entry = ring_guess(entry, key);
    if (UNLIKELY(!site_read_step(entry, key, &walk->proofs, &shape, &cfa_offset))) {
      struct site site;
      if ((entry = site_recall(key, &walk->proofs, &site)) == NULL) {
        const enum quick_outcome outcome = repeat_guesses(frame, &walk->proofs, end);
        if (outcome != QUICK_GOES_ON)
          return outcome;
        entry = ring.entries;
        continue;
      }
      shape = site.shape;
      cfa_offset = site.cfa_offset;
    }
    /* The entry may have been rewritten since, by a walk of an earlier epoch. */
    const bool is_permanent =
        LOAD_RELAXED(entry->stamp) == STAMP_PERMANENT && walk->proofs.permanent == STAMP_PERMANENT;
    if (is_permanent && !frame->is_interrupted && (shape & (SITE_SIGNAL | SITE_COMPLEX)) == 0)
      dense_add(entry, ip);
    if (UNLIKELY((shape & SITE_OUTERMOST) != 0)) {
      *frame->at++ = pointer_at(ip);
      return QUICK_IS_DONE;
    }
    if (UNLIKELY(frame->at + 1 == end)) { /* Leaving the last frame might cost a probe. */
      *frame->at++ = pointer_at(ip);
      break;
    }
    if (!leave_frame(frame, shape, cfa_offset))
      break;
    *frame->at++ = pointer_at(ip);
    if (is_permanent && !frame->is_interrupted && frame->at < end)
      return QUICK_GOES_ON;
    const uint64_t load = LOAD_RELAXED(entry->stamp);
    if (!frame->is_interrupted && load >= STAMP_LOADED && proofs_have(&walk->proofs, load))
      entry = follow_load(frame, entry, load, end);
  }
  return QUICK_STOPS;
}

int quick_walk(struct walk *walk, bool may_guess, void **addresses, int capacity, bool *is_done) {
  *is_done = false;
  if (UNLIKELY(!register_is_known(&walk->registers, UNCOIL_RBP) ||
               setting_is_on(SETTING_CACHE_OFF)))
    return 0;
  struct quick_frame frame = {.ip = walk_ip(walk),
                              .sp = walk_sp(walk),
                              .rbp = walk->registers.value[UNCOIL_RBP],
                              .limit = walk->stack_limit,
                              .one_stack_limit = walk->stack_limit,
                              .at = addresses,
                              .may_guess = may_guess,
                              .is_interrupted = walk->registers.interrupted != 0};
  void **const end = addresses + capacity;
  enum quick_outcome outcome = QUICK_GOES_ON;
  /* With a limit, %rsp is an address on a stack, to which an offset can safely be added. */
  if (LIKELY(frame.limit != 0 && walk->proofs.permanent == STAMP_PERMANENT))
    outcome = follow_words(&frame, end);
  while (UNLIKELY(outcome == QUICK_GOES_ON) &&
         (outcome = follow_sites(&frame, walk, end)) == QUICK_GOES_ON)
    outcome = follow_words(&frame, end);
  *is_done = outcome == QUICK_IS_DONE;
  if (UNLIKELY(frame.one_stack_limit > walk->stack_limit) && (*is_done || frame.at == end) &&
      walk_is_on_first_stack(walk, walk->stack_limit))
    stack_remember_fiber(walk->stack_start, frame.one_stack_limit);
  return (int)(frame.at - addresses);
}
