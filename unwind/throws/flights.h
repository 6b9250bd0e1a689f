/* What the recorder keeps of a throw between its events, found by the exception's address. */
#pragma once

#include "unwind/throws/stopwatch.h"
#include "unwind/throws/throw_stack.h"

struct flight {
  struct stopwatch stopwatch;
  uint32_t stack, ending; /* References, or 0. */
  uint32_t frame_count;
  uint64_t key[1 + RECORDED_FRAMES + OWN_FRAMES]; /* A struct recorded_stack. */
};

/* False if out of memory. */
bool flights_prepare(void);

/* Cannot fail. A forced unwind or a longjmp never says that it is over, so if there is no room the
   oldest flight nearby is ended. */
struct flight *flight_begin(const struct exception *exception);

/* Null if it has ended. */
struct flight *flight_of(const struct exception *exception);
void flight_end(const struct exception *exception);

/* The stack of a C++ object's first throw outlasts that flight, until another object needs the room.
   Every throw is noted, and the result is 0 if the first is not known. */
void flight_note_origin(const struct exception *exception, uint32_t stack);
uint32_t flight_origin(const struct exception *exception);
