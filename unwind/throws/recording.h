/* A recording: the counts of throws, in a System V shared memory segment that the recorded
   processes write and the command reads. Its maker marks it for removal at once, so it vanishes
   with its last user. The layout is private to one version of uncoil, and is never stored.

   It is a hash table of entries, in a heap that only grows. An entry is complete before one
   compare-and-swap (release) links it, and only its counts change afterwards, so a writer may be
   killed at any instruction. */
#pragma once

#include <stdatomic.h>
#include <time.h>

#include "unwind/core/base/compiler.h"

#define RECORDING_VARIABLE "UNCOIL_THROWS"
#define RECORDING_PREFIX "segment:" /* Then its id, in the variable that the command sets. */
#define RECORDING_MAGIC UINT64_C(0x74206c696f636e75) /* "uncoil t" */

enum {
  RECORDING_LAYOUT = 1,
  RECORDING_BYTES = 32 << 20,
  RECORDING_BUCKETS = 1 << 16,
  RECORDING_UNIT = CACHE_LINE_BYTES, /* A reference counts these from the start. 0 is none. */
  RECORDING_UNITS = RECORDING_BYTES / RECORDING_UNIT,
  RECORDING_STRIPES = 64,
  RECORDED_FRAMES = 500,
  CROWDED_FRAMES = 8, /* All that a new stack keeps once the heap is half full. */
};

struct recording {
  uint64_t magic, layout;
  uint64_t start_tick, start_nanosecond; /* Relate the time-stamp counter to CLOCK_MONOTONIC. */
  _Atomic uint32_t processes;            /* How many programs have attached. */
  _Atomic uint32_t has_listener;         /* The command opens each new file, and sets its note. */
  _Atomic uint32_t file_count;           /* The futex on which it listens. */
  _Alignas(CACHE_LINE_BYTES) _Atomic uint32_t used_units;
  _Atomic uint64_t lost_throws; /* Those for which there was no room. */
  _Alignas(CACHE_LINE_BYTES) _Atomic uint32_t buckets[RECORDING_BUCKETS];
};

struct tally {
  _Atomic uint64_t count, frames, ticks;
};

enum entry_kind {
  ENTRY_FILE = 1, /* struct recorded_file */
  ENTRY_TYPE,     /* The exception's class, then a C++ type's mangled name, padded with zeros. */
  ENTRY_STACK,    /* struct recorded_stack. Counts throws. */
  ENTRY_ENDING,   /* struct recorded_ending. */
};

struct recorded_entry {
  uint32_t next, hash;
  uint16_t kind, word_count;
  _Atomic uint32_t note;
  /* A busy entry gets a reference to RECORDING_STRIPES references, each to one CPU's tally. */
  _Atomic uint32_t stripes;
  struct tally tally;
  uint64_t key[];
};

/* A frame is its file's reference above an address in that file; or this bit and an address. */
#define FRAME_WITHOUT_FILE (UINT64_C(1) << 63)
enum { FRAME_FILE_SHIFT = 40, RECORDED_BUILD_ID_BYTES = 32 };

struct __attribute__((may_alias)) recorded_file {
  uint64_t inode, size, modified; /* All 0 if it was gone already. */
  uint64_t build_id_size;
  uint8_t build_id[RECORDED_BUILD_ID_BYTES];
  char path[];
};

struct __attribute__((may_alias)) recorded_stack {
  uint32_t type;
  uint16_t is_cut, is_forced;
  uint64_t frames[]; /* From the one that called the unwinder. */
};

enum throw_outcome {
  OUTCOME_CAUGHT,
  OUTCOME_UNKNOWN, /* Not recorded: the throws of a stack that its endings do not account for. */
  OUTCOME_FORCED,  /* Likewise, for a forced unwind. */
  OUTCOME_NO_HANDLER,
  OUTCOME_NOEXCEPT,
  OUTCOME_SPECIFICATION,
  OUTCOME_BAD_FRAME,
};

/* Its note is the catch clause less the frame; or if it was not caught, the stack of the object's
   first throw. Either is 0 if unknown. */
struct __attribute__((may_alias)) recorded_ending {
  uint32_t stack;
  uint16_t outcome, status; /* An uncoil_status, for OUTCOME_BAD_FRAME. */
  uint64_t frame;
};

ALWAYS_INLINE uint64_t current_tick(void) {
  return __builtin_ia32_rdtsc();
}

uint64_t clock_nanoseconds(clockid_t clock);

/* How long a tick has been, since the recording began. */
double tick_nanoseconds(const struct recording *recording);

/* Both return null and set `*error` to an errno on failure: EPROTO for another version's. */
struct recording *recording_create(int *id, int *error);
struct recording *recording_attach(int id, bool is_writer, int *error);

ALWAYS_INLINE void *recording_at(const struct recording *recording, uint32_t reference) {
  return pointer_at(address_of(recording) +
                    (uint64_t)(reference % RECORDING_UNITS) * RECORDING_UNIT);
}

struct entry_key {
  enum entry_kind kind;
  uint32_t word_count;
  const void *words;
};

/* Both return a reference, or 0 if there is no such entry, or no room for it. */
uint32_t recording_find(struct recording *recording, struct entry_key key);
uint32_t recording_add(struct recording *recording, struct entry_key key, uint32_t note);

/* Where this CPU should count for an entry. */
struct tally *recording_tally(struct recording *recording, uint32_t reference);
