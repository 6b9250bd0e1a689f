/* One recorded path, with its type and its two sites named. */
#pragma once

#include "unwind/tools/cli/throws/languages.h"

struct throw_cost {
  uint64_t throws, frames, nanoseconds;
};

/* Lua functions have no frames of their own, so their site is the call that ran them. */
enum lua_part { LUA_NONE, LUA_PERHAPS, LUA_CERTAINLY };

struct named_stack {
  struct frame_namer *namer;
  const uint64_t *frames;
  size_t count;
  bool is_cut, is_interrupted; /* The second is about the first frame. */
};

/* The throws that had one stack and one ending. */
struct throw_path {
  uint32_t reference;
  struct thrown_type type;
  enum throw_outcome outcome;
  uncoil_status status;
  bool is_rethrow;
  bool is_seen_to_stop; /* A death has shown that std::terminate was called for the last frame. */
  const struct frame_name *thrower; /* The innermost function that is not the runtime's. */
  const struct frame_name *ender;   /* Where it was caught or stopped. May be null. */
  enum lua_part thrown_in_lua, ended_in_lua;
  struct throw_cost cost;
  struct named_stack stack;
  size_t end_index;                /* Of the frame that caught or stopped it, or SIZE_MAX. */
  const struct throw_path *origin; /* The first throw of an uncaught rethrow, or null. */
  const char *during;              /* The type of an exception that was unwinding, or null. */
};

/* False if the reference is not to a path. The cost is left zero. */
bool path_read(struct frame_namer *namer, uint32_t reference, struct throw_path *path);

/* The same in the namer's arena, or null. It has no origin. */
const struct throw_path *path_read_origin(struct frame_namer *namer, uint32_t reference);

/* Changes the outcome, and with it the function that is said to end the throw. */
void path_set_outcome(struct throw_path *path, enum throw_outcome outcome);

/* Whether it is the rethrow by which libstdc++'s terminate handler gets at what(). */
bool path_is_terminate_handlers(const struct throw_path *path);

/* The innermost function at one of a stack's frames. */
const struct frame_name *stack_frame_name(const struct named_stack *stack, size_t index);

/* From a frame outwards. Null if the runtime has them all. */
const struct frame_name *first_own_function(const struct named_stack *stack, size_t index,
                                            enum throw_language language);

static inline bool outcome_is_failure(enum throw_outcome outcome) {
  return outcome > OUTCOME_CAUGHT && outcome < OUTCOME_FORCED;
}

static inline size_t recorded_frame_count(const struct recorded_item *path) {
  return path->word_count - sizeof(struct recorded_path) / sizeof(uint64_t);
}
