/* A flight is what is kept of an exception between the events of its throw, and then for as long as its
   handler runs. It is found by the exception's address. */
#pragma once

#include "unwind/throws/recording.h"
#include "unwind/throws/thrown.h"

/* Times the parts of a throw. Zeroed at first, and then reused: it spares most throws a system call. */
struct stopwatch {
  uint64_t start_tick;
  uint64_t own_ticks; /* Spent in those calls, for the caller to take and zero. */
  struct thread_usage {
    uint64_t thread, tick, cpu_nanoseconds, sleeps;
  } recent;
};

void stopwatch_start(struct stopwatch *watch, const struct recording *recording);

/* Returns the ticks since the start or the last lap. A wait of the thread's own, as in a destructor,
   counts only if `counts_sleep`. */
uint64_t stopwatch_lap(struct stopwatch *watch, const struct recording *recording,
                       bool counts_sleep);

/* Our own frames, and those of a terminate handler, take some of a stack's room meanwhile. */
enum { OWN_FRAMES = 24 };

/* Stores the addresses from the return address `thrower` outwards, and returns how many: at least 1. */
ALWAYS_INLINE uint32_t take_throw_stack(uint64_t thrower, uint64_t *frames, uint32_t capacity,
                                        bool *is_cut) {
  const uint32_t taken = (uint32_t)uncoil_backtrace((void **)frames, (int)capacity);
  uint32_t first = 0, count = 1;
  while (first < taken && frames[first] != thrower)
    first++;
  frames[0] = thrower;
  for (; first + count < taken; count++)
    ((volatile uint64_t *)frames)[count] = frames[first + count]; /* Not a sanitizer's memmove. */
  *is_cut = taken == capacity;
  return count;
}

struct flight {
  const struct exception *exception;
  uint64_t class, target; /* As last seen in the exception: its memory may be put to other use. */
  uint64_t thread, tick;  /* Where and when the throw began. */
  int64_t thread_id;      /* 0, unless the throw will never be seen to end. */
  uint64_t thrower;       /* The return address of the call to the unwinder. */
  uint64_t handler_sp, asked_ip;
  struct thrown thrown; /* Its object is 0 if it is not known to be C++'s. */
  bool is_searching, is_first_throw;
  uint32_t questions;
  struct throw_progress progress, earlier;
  struct stopwatch stopwatch;
  uint64_t key[sizeof(struct recorded_path) / sizeof(uint64_t) + RECORDED_FRAMES + OWN_FRAMES];
};

/* Until this has been called there are no flights. False if out of memory. */
bool flights_prepare(void);

/* For a throw from the return address `thrower`. A forced unwind or a longjmp never says that it is
   over, so if there is no room the oldest flight nearby is ended. */
struct flight *flight_begin(const struct exception *exception, uint64_t thrower);

/* Null if it has ended. */
struct flight *flight_of(const struct exception *exception);
void flight_end(struct flight *flight);

/* The newest exception that this thread threw before `tick`, and is still unwinding or else handling.
   Null if there is none. Takes some microseconds. */
struct flight *flight_before(uint64_t tick, bool may_have_landed);

/* The path of a C++ object's first throw outlasts that flight, until another object needs the room.
   The result is 0 if it is not known. */
void flight_note_origin(const struct flight *flight);
uint32_t flight_origin(const struct flight *flight);
