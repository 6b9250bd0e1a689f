/* Recordings summed up by type, throw site and ending. */
#pragma once

#include "unwind/tools/cli/throws/deaths.h"
#include "unwind/tools/cli/throws/saving.h"

/* The paths that differ only in the rest of their stacks. */
struct throw_group {
  struct throw_cost cost;
  const struct throw_path *paths; /* The costliest first. */
  size_t path_count;
};

/* Empty when zeroed. */
struct throw_report {
  struct arena arena;
  /* Naming a site takes longer than throwing from it, so a report that shows few names only the
     costliest. The paths that are left are in no group. */
  bool shows_few_sites;
  struct throw_cost unnamed;
  uint64_t unnamed_paths;

  struct throw_path *paths;
  size_t path_count;
  struct throw_group *groups; /* The costliest first. */
  size_t group_count;
  struct death deaths[1 + RECORDED_DEATHS];
  size_t death_count;
  struct throw_cost total; /* Its throws include rethrows, and those that are in no group. */
  uint64_t rethrows, lost_throws, cut_throws, unshown_deaths;
  uint64_t cpu_nanoseconds, recorder_nanoseconds; /* The first includes the second. */
  struct saving saving;
  const char *problems; /* Lines, or null. */
};

/* Both return false if out of memory. The namer must outlive the report. */
bool throw_report_add(struct throw_report *report, struct frame_namer *namer);
bool throw_report_group(struct throw_report *report);
