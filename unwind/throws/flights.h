/* A flight is what the recorder keeps of an exception between the events of its throw, and then for
   as long as its handler runs. It is found by the exception's address. */
#pragma once

#include "unwind/throws/stopwatch.h"
#include "unwind/throws/throw_stack.h"
#include "unwind/throws/thrown.h"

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

/* False if out of memory. */
bool flights_prepare(void);

/* Gives the exception's flight, as it was left, or a new one. Cannot fail: a forced unwind or a
   longjmp never says that it is over, so if there is no room the oldest flight nearby is ended. */
struct flight *flight_begin(const struct exception *exception);

/* Null if it has ended. */
struct flight *flight_of(const struct exception *exception);
void flight_end(const struct exception *exception);

/* The newest exception that this thread threw before `tick`, and is still unwinding or handling.
   Null if there is none. Takes some microseconds. */
struct flight *flight_before(uint64_t tick);

/* The path of a C++ object's first throw outlasts that flight, until another object needs the room.
   The result is 0 if it is not known. */
void flight_note_origin(const struct flight *flight);
uint32_t flight_origin(const struct flight *flight);
