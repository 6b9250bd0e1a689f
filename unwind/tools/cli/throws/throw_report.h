/* Recordings summed up by type, throw site and ending. */
#pragma once

#include "unwind/tools/cli/throws/languages.h"

struct throw_cost {
  uint64_t throws, frames, nanoseconds;
};

/* The throws that had one stack and one ending. */
struct throw_path {
  struct thrown_type type;
  enum throw_outcome outcome;
  uncoil_status status;
  bool is_rethrow, is_cut;
  const struct frame_name *thrower; /* The innermost function that is not the runtime's. */
  const struct frame_name *ender;   /* Where it was caught or stopped. May be null. */
  struct throw_cost cost;
  struct frame_namer *namer;
  const uint64_t *frames;
  size_t frame_count;
  size_t end_index;                /* Of the frame that caught or stopped it, or `frame_count`. */
  const struct throw_path *origin; /* The first throw of an uncaught rethrow, or null. */
};

/* The paths that differ only in the rest of their stacks. */
struct throw_group {
  struct throw_cost cost;
  const struct throw_path *paths; /* The costliest first. */
  size_t path_count;
};

/* Empty when zeroed. */
struct throw_report {
  struct arena arena;
  struct throw_path *paths;
  size_t path_count;
  struct throw_group *groups; /* The costliest first. */
  size_t group_count;
  struct throw_cost total; /* Its throws include rethrows, and those that are in no group. */
  uint64_t rethrows, lost_throws, cut_throws;
  uint64_t cpu_nanoseconds;
  const char *problems; /* Lines, or null. */
};

/* Both return false if out of memory. The namer must outlive the report. */
bool throw_report_add(struct throw_report *report, struct frame_namer *namer);
bool throw_report_group(struct throw_report *report);

/* The innermost function at one of a path's frames. */
const struct frame_name *path_frame(const struct throw_path *path, size_t index);

static inline bool outcome_is_failure(enum throw_outcome outcome) {
  return outcome >= OUTCOME_NO_HANDLER;
}
