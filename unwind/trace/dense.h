/* A table of the steps that array backtraces take, which need only %rip, %rsp and %rbp.

   Such a step fits one word together with its return address, so it is one load from a small table
   where the site cache takes two, and needs no sequence number. Words are copied from cached sites of
   permanent modules, and so never go stale; if code is ever registered over a module's, the table is
   given up. Throws never touch it. */
#pragma once

#include "unwind/core/cache/site_cache.h"

/* A word is 0, or a return address above these fields. No slot that they name is below the base.
   Each step waits for the count of slots, and a low byte takes no time to extract. */
enum {
  DENSE_SMALL_SLOTS = 0xff,
  DENSE_SLOTS = 0x7ff,      /* CFA = the base + this many slots. */
  DENSE_SMALL = 0x800,      /* The base is %rsp, and the count fits the low byte. */
  DENSE_FROM_RBP = 0x1000,  /* The base is %rbp, and not %rsp. */
  DENSE_OUTERMOST = 0x2000, /* The count is 0. */
  DENSE_RBP_SHIFT = 14,
  DENSE_RBP = 7 << DENSE_RBP_SHIFT, /* 0, or the caller's %rbp is in slot 1 + this. */
  DENSE_ADDRESS_SHIFT = 17,
  DENSE_INDEX_BITS = 14,
};

/* An address is at its home, or else in its spare pair. Relaxed: each word is true by itself. */
extern HIDDEN _Atomic uint64_t dense_words[1 << DENSE_INDEX_BITS];

/* Each step waits for this, so it is only a mask. It also puts nearby calls on one cache line. */
ALWAYS_INLINE _Atomic uint64_t *dense_home(uint64_t ip) {
  return (_Atomic uint64_t *)((char *)dense_words + (ip & (sizeof dense_words - sizeof ip)));
}

ALWAYS_INLINE _Atomic uint64_t *dense_spare(uint64_t ip, uint32_t which) {
  return &dense_words[fold_address(ip, DENSE_INDEX_BITS) ^ which];
}

ALWAYS_INLINE bool dense_is_for(uint64_t word, uint64_t ip) {
  return word >> DENSE_ADDRESS_SHIFT == ip;
}

/* The word for a return address, or 0. */
ALWAYS_INLINE uint64_t dense_find(uint64_t ip) {
  uint64_t word = LOAD_RELAXED(*dense_home(ip));
  if (LIKELY(dense_is_for(word, ip)))
    return word;
  word = LOAD_RELAXED(*dense_spare(ip, 0));
  if (dense_is_for(word, ip))
    return word;
  word = LOAD_RELAXED(*dense_spare(ip, 1));
  return dense_is_for(word, ip) ? word : 0;
}

/* Adds the site in `entry`, if it is for `ip`, in a permanent module, and fits. */
void dense_add(const struct ring_entry *entry, uint64_t ip);

/* Drops the words for calls from `first` to `last`, inclusive. */
void dense_forget(uint64_t first, uint64_t last);
