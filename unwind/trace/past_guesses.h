/* The guesses that array backtraces have checked and taken. Checking one reads code, behind probes,
   and a profiler of a program with no tables makes the same few over and over.

   An entry counts while no table or provider covers the frame. In a permanent module that is so until
   the epoch changes; anywhere else it is looked up each time. */
#pragma once

#include "unwind/core/cache/stamp.h"

enum { GUESS_INDEX_BITS = 13 };

/* Hashes of the two addresses and of a permanent stamp, or 0 for none, each in one of a pair of
   places. Relaxed: a word is true by itself. */
extern HIDDEN _Atomic uint64_t past_guesses[1 << GUESS_INDEX_BITS];

ALWAYS_INLINE uint64_t guess_hash(uint64_t ip, uint64_t caller_ip, uint64_t stamp) {
  return mix_hash(mix_hash(mix_hash(0, stamp), ip), caller_ip) | 1;
}

ALWAYS_INLINE _Atomic uint64_t *guess_place(uint64_t hash, uint64_t which) {
  return &past_guesses[hash >> (64 - GUESS_INDEX_BITS) ^ which];
}

ALWAYS_INLINE bool guess_is_kept(uint64_t hash) {
  return LOAD_RELAXED(*guess_place(hash, 0)) == hash || LOAD_RELAXED(*guess_place(hash, 1)) == hash;
}

/* The frame pointer of a frame at the return address `ip` led to `caller_ip`. If that is 0, such a
   frame starts its stack. */
void past_guesses_add(uint64_t ip, uint64_t caller_ip, const struct proofs *proofs);
bool past_guesses_have(uint64_t ip, uint64_t caller_ip, const struct proofs *proofs);

/* The case of past_guesses_have that needs no lookup. */
ALWAYS_INLINE bool past_guess_is_permanent(uint64_t ip, uint64_t caller_ip,
                                           const struct proofs *proofs) {
  return guess_is_kept(guess_hash(ip, caller_ip, proofs->permanent));
}

void past_guesses_forget(void);
