/* A recording: the counts of throws, in a System V shared memory segment that the recorded
   processes write and the command reads. Its maker marks it for removal at once, so it vanishes
   with its last user. The layout is private to one version of uncoil, and is never stored.

   It is a hash table of items, in a heap that only grows. An item is complete before one
   compare-and-swap (release) links it, and only its counts change afterwards, so a writer may be
   killed at any instruction. */
#pragma once

#include <stdatomic.h>
#include <time.h>

#include "unwind/arch/cpu.h"

#define RECORDING_VARIABLE "UNCOIL_THROWS"
#define RECORDING_PREFIX "segment:" /* Then its id, in the variable that the command sets. */
#define RECORDING_MAGIC UINT64_C(0x74206c696f636e75) /* "uncoil t" */

enum {
  RECORDING_LAYOUT = 2,
  RECORDING_BYTES = 64 << 20,
  RECORDING_BUCKETS = 1 << 18,
  RECORDING_UNIT = 16, /* A reference counts these from the start. 0 is none. */
  RECORDING_UNITS = RECORDING_BYTES / RECORDING_UNIT,
  REFERENCE_BITS = 22,
  RECORDING_STRIPES = 64,
  RECORDED_FRAMES = 500,
  CROWDED_FRAMES = 8, /* All that a new path keeps once the heap is half full. */
  RECORDED_DEATHS = 8,
};

struct recording {
  uint64_t magic, layout;
  uint64_t start_tick, start_nanosecond; /* Relate the CPU's counter to CLOCK_MONOTONIC. */
  uint64_t long_ticks;                   /* About 200 microseconds. */
  _Atomic uint32_t processes;            /* How many programs have attached. */
  _Atomic uint32_t program;              /* The process that the command started, or 0. */
  _Atomic uint32_t has_listener;         /* The command is there to act on a request. */
  /* A futex: 0, or a new file or piece of code, which the listener looks at while it still exists.
     A thrower sets it by compare-and-swap, and the listener clears it. */
  _Atomic uint32_t request;
  _Atomic uint32_t death_count; /* Of the program's children. */
  /* The program's, and then its children's. */
  _Atomic uint32_t deaths[1 + RECORDED_DEATHS];
  _Alignas(128) _Atomic uint32_t used_units;
  _Atomic uint64_t lost_throws; /* Those for which there was no room. */
  _Alignas(128) _Atomic uint32_t buckets[RECORDING_BUCKETS];
};

enum count_kind {
  COUNT_THROWS,
  COUNT_LANDINGS,     /* Throws that entered their handler. */
  COUNT_QUESTIONS,    /* Calls of a personality in the search, which the fast path does without. */
  COUNT_SEARCH_TICKS, /* In the search for a handler. */
  COUNT_UNWIND_TICKS, /* From there to the handler. */
  COUNT_OWN_TICKS,    /* In the recorder. */
  COUNT_KINDS,
};

struct tally {
  _Atomic uint64_t of[COUNT_KINDS];
};

enum item_kind {
  ITEM_FILE = 1, /* struct recorded_file */
  ITEM_CODE,     /* struct recorded_code */
  ITEM_TYPE,     /* The exception's class, then a C++ type's mangled name, padded with zeros. */
  ITEM_PATH,     /* struct recorded_path. Only these have counts. */
  ITEM_DEATH,    /* struct recorded_death */
};

struct recorded_item {
  uint32_t next, hash;
  uint32_t kind : 8, word_count : 24;
  /* A busy item gets a reference to RECORDING_STRIPES references, each to one CPU's tally. */
  _Atomic uint32_t stripes;
  /* For a path: a call that its catch block was seen to make, as a frame. 0 until that has been
     looked for, and FRAME_UNKNOWN if it was not found. Relaxed: it is true by itself. */
  _Atomic uint64_t call_in_handler;
  struct tally tally;
  uint64_t key[];
};

/* A frame is the reference of a file, above an address in that file; or the reference of a piece of
   code, above zeros; or this bit and an address. */
#define FRAME_UNKNOWN (UINT64_C(1) << 63)
enum { FRAME_ITEM_SHIFT = 40, RECORDED_BUILD_ID_BYTES = 32 };

struct __attribute__((may_alias)) recorded_file {
  uint64_t inode, size, modified; /* All 0 if it was gone already. */
  uint64_t build_id_size;
  uint8_t build_id[RECORDED_BUILD_ID_BYTES];
  char path[];
};

/* A return address in generated code. The last two tell it from later code at the same address. */
struct __attribute__((may_alias)) recorded_code {
  uint64_t process, address;
  uint64_t registration, bytes_before; /* Each is 0 if unknown. */
};

/* What the search for a handler found. The first three promise one, which may never be reached. */
enum throw_outcome {
  OUTCOME_CAUGHT,
  OUTCOME_NOEXCEPT,      /* The frame's table forbids exceptions at that call. */
  OUTCOME_SPECIFICATION, /* Its exception specification forbids this one. */
  OUTCOME_NO_HANDLER,
  OUTCOME_BAD_FRAME,
  OUTCOME_FORCED,  /* There was no search. */
  OUTCOME_UNKNOWN, /* The process died in the search. */
  /* The command works these out. */
  OUTCOME_UNFINISHED, /* It has not reached its handler. */
  OUTCOME_TERMINATED, /* The same, because a function called std::terminate on the way. */
};

/* The throws of one type along one stack, whose searches ended alike. */
struct __attribute__((may_alias)) recorded_path {
  uint32_t type;
  uint32_t end_index; /* Of the frame at which the search ended. It may not have been kept. */
  uint64_t end_frame; /* 0 if there is none. */
  /* Two paths, for a throw that cannot be caught: the object's first throw, and a throw that was
     unwinding the thread already. Each is 0 if there is none, or it is unknown. */
  uint32_t origin, during;
  uint8_t outcome, status; /* An uncoil_status, for OUTCOME_BAD_FRAME. */
  uint8_t is_cut, is_uncached;
  uint32_t unused;
  uint64_t frames[]; /* From the one that called the unwinder. */
};

enum { DEATH_EXCEPTIONS = 8, WHAT_BYTES = 512, THREAD_NAME_BYTES = 16 };

/* How far a throw had come. */
struct throw_progress {
  uint32_t path; /* 0 if there was no room. */
  uint32_t has_landed;
};

struct dying_exception {
  /* Its last two throws, since a terminate handler may rethrow to look at it. */
  struct throw_progress last, earlier;
  uint32_t origin, has_what;
  uint64_t asked_frame;  /* The last whose personality a search or a forced unwind called, or 0. */
  uint64_t object, type; /* In the dying process. The object is 0 unless it is C++'s. */
  char what[WHAT_BYTES];
};

struct __attribute__((may_alias)) recorded_death {
  int32_t process, thread;
  int32_t signal, signal_code; /* 0 if it called exit while it had an exception. */
  int32_t sender;
  uint32_t exception_count;
  uint64_t fault_address, is_cut;
  char thread_name[THREAD_NAME_BYTES];
  struct dying_exception exceptions[DEATH_EXCEPTIONS]; /* The newest first. */
  uint64_t frames[];                                   /* From the one that was interrupted. */
};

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

struct item_key {
  enum item_kind kind;
  uint32_t word_count;
  const void *words;
};

/* Both return a reference, or 0 if there is no such item, or no room for it. */
uint32_t recording_find(struct recording *recording, struct item_key key);
uint32_t recording_add(struct recording *recording, struct item_key key, bool *is_new);

/* Where this CPU should count for a path. */
struct tally *recording_tally(struct recording *recording, uint32_t reference);
