#include "unwind/tools/cli/throws/throw_report.h"

#include <stdlib.h>

enum { NAMED_FRAMES = 4000 /* When few sites are shown. */, LOOK_AHEAD = 8 };

static int compare_numbers(uint64_t left, uint64_t right) {
  return (left > right) - (left < right);
}

static int compare_texts(const char *left, const char *right) {
  return left == right ? 0 : strcmp(left != NULL ? left : "", right != NULL ? right : "");
}

static void add_cost(struct throw_cost *sum, struct throw_cost cost) {
  sum->throws += cost.throws;
  sum->frames += cost.frames;
  sum->nanoseconds += cost.nanoseconds;
}

/* The frame that called the unwinder is the runtime's, and is not counted. */
static struct throw_cost cost_of(const struct recorded_path *path, uint64_t throws,
                                 uint64_t nanoseconds) {
  return (struct throw_cost){throws, throws * (path->end_index - (path->end_index != 0)),
                             nanoseconds};
}

static bool keep_path(struct throw_report *report, const struct throw_path *path) {
  if (path->cost.throws == 0)
    return true;
  struct throw_path *paths =
      arena_grow(&report->arena, report->paths, report->path_count, sizeof *paths);
  if (paths == NULL)
    return false;
  report->paths = paths;
  paths[report->path_count++] = *path;
  add_cost(&report->total, path->cost);
  report->rethrows += path->is_rethrow ? path->cost.throws : 0;
  return true;
}

/* A throw is caught only if it is seen to reach the handler that the search found. */
static bool keep_endings(struct throw_report *report, struct throw_path *path,
                         const struct recorded_path *recorded, struct throw_counts counts,
                         uint64_t nanoseconds) {
  const uint64_t throws = counts.of[COUNT_THROWS];
  uint64_t landed = counts.of[COUNT_LANDINGS] < throws ? counts.of[COUNT_LANDINGS] : throws;
  uint64_t unlanded = throws - landed;
  for (size_t i = 0; i < report->death_count; i++) {
    for (size_t j = 0; j < report->deaths[i].exception_count; j++) {
      const struct live_exception *exception = &report->deaths[i].exceptions[j];
      uint64_t *count = exception->has_landed ? &landed : &unlanded;
      if (!death_tells_end(exception) || exception->path.reference != path->reference ||
          *count == 0)
        continue;
      --*count;
      struct throw_path copy = exception->path;
      copy.cost = cost_of(recorded, 1, 0);
      if (!keep_path(report, &copy))
        return false;
    }
  }
  if (path->outcome != OUTCOME_CAUGHT) {
    path->cost = cost_of(recorded, landed + unlanded, 0);
    return keep_path(report, path);
  }
  struct throw_path unfinished = *path;
  unfinished.outcome = OUTCOME_UNFINISHED;
  unfinished.cost = cost_of(recorded, unlanded, 0);
  path->cost = cost_of(recorded, landed, nanoseconds);
  return keep_path(report, path) && keep_path(report, &unfinished);
}

static bool add_path(struct throw_report *report, struct frame_namer *namer, uint32_t reference,
                     double tick) {
  const struct recorded_item *item = snapshot_item(namer->snapshot, reference, ITEM_PATH);
  if (item == NULL)
    return true;
  const struct recorded_path *recorded = (const void *)item->key;
  const struct throw_counts counts = snapshot_counts(namer->snapshot, item);
  const uint64_t nanoseconds =
      (uint64_t)((double)(counts.of[COUNT_SEARCH_TICKS] + counts.of[COUNT_UNWIND_TICKS]) * tick);
  report->recorder_nanoseconds += (uint64_t)((double)counts.of[COUNT_OWN_TICKS] * tick);
  report->cut_throws += recorded->is_cut != 0 ? counts.of[COUNT_THROWS] : 0;
  struct throw_path path;
  namer->is_closed = report->shows_few_sites && namer->name_count >= NAMED_FRAMES &&
                     counts.of[COUNT_LANDINGS] == counts.of[COUNT_THROWS];
  /* These two are nearly always wanted, so most paths need not be read to be refused. */
  namer->has_refused = namer->is_closed &&
                       (!frame_is_named(namer, recorded->frames[recorded_frame_count(item) > 1]) ||
                        !frame_is_named(namer, recorded->end_frame));
  const bool is_read = !namer->has_refused && path_read(namer, reference, &path) &&
                       !path_is_terminate_handlers(&path);
  namer->is_closed = false;
  if (!namer->has_refused)
    return !is_read || keep_endings(report, &path, recorded, counts, nanoseconds);
  const struct throw_cost cost = cost_of(recorded, counts.of[COUNT_THROWS], nanoseconds);
  add_cost(&report->unnamed, cost);
  add_cost(&report->total, cost);
  report->unnamed_paths++;
  return true;
}

static int compare_ticks(const void *one, const void *other) {
  return compare_numbers(((const struct counted_path *)other)->ticks,
                         ((const struct counted_path *)one)->ticks);
}

static void add_deaths(struct throw_report *report, struct frame_namer *namer) {
  const struct recording *recording = namer->snapshot.recording;
  for (size_t i = 0; i < COUNT_OF(recording->deaths); i++)
    if (report->death_count < COUNT_OF(report->deaths))
      report->death_count +=
          death_read(namer, recording->deaths[(i + 1) % COUNT_OF(recording->deaths)],
                     &report->deaths[report->death_count]);
  if (recording->death_count > RECORDED_DEATHS)
    report->unshown_deaths += recording->death_count - RECORDED_DEATHS;
}

bool throw_report_add(struct throw_report *report, struct frame_namer *namer) {
  const struct snapshot snapshot = namer->snapshot;
  const double tick = tick_nanoseconds(snapshot.recording);
  struct counted_path *paths =
      arena_allocate(&report->arena, RECORDING_UNITS + LOOK_AHEAD, sizeof *paths);
  if (paths == NULL)
    return false;
  size_t count = 0;
  struct item_position position = {0};
  for (uint32_t reference; (reference = snapshot_next(snapshot, ITEM_PATH, &position)) != 0;) {
    const struct throw_counts counts =
        snapshot_counts(snapshot, snapshot_item(snapshot, reference, ITEM_PATH));
    paths[count++] =
        (struct counted_path){reference, counts.of[COUNT_LANDINGS],
                              counts.of[COUNT_SEARCH_TICKS] + counts.of[COUNT_UNWIND_TICKS]};
  }
  qsort(paths, count, sizeof *paths, compare_ticks);
  add_deaths(report, namer);
  for (size_t i = 0; i < count; i++) {
    const struct recorded_item *soon =
        recording_at(snapshot.recording, paths[i + LOOK_AHEAD].reference);
    __builtin_prefetch(soon);
    __builtin_prefetch(soon->key + 2);
    if (!add_path(report, namer, paths[i].reference, tick))
      return false;
  }
  saving_add(&report->saving, namer, paths, count);
  report->lost_throws += snapshot.recording->lost_throws;
  report->total.throws += snapshot.recording->lost_throws;
  return true;
}

/* Copies of one source line are one site, wherever they were inlined. */
static int compare_sites(const struct frame_name *left, const struct frame_name *right) {
  if (left == NULL || right == NULL || left == right)
    return (left != NULL) - (right != NULL);
  int order = compare_texts(left->function, right->function);
  order = order != 0 ? order : compare_texts(left->file, right->file);
  order = order != 0 ? order : compare_texts(left->module, right->module);
  return order != 0           ? order
         : left->file != NULL ? compare_numbers(left->line, right->line)
                              : compare_numbers(left->address, right->address);
}

static int compare_kinds(const struct throw_path *left, const struct throw_path *right) {
  int order = compare_texts(left->type.name, right->type.name);
  order = order != 0 ? order : compare_sites(left->thrower, right->thrower);
  order = order != 0 ? order : compare_sites(left->ender, right->ender);
  order = order != 0 ? order : compare_numbers(left->outcome, right->outcome);
  order = order != 0 ? order : compare_numbers(left->thrown_in_lua, right->thrown_in_lua);
  order = order != 0 ? order : compare_numbers(left->ended_in_lua, right->ended_in_lua);
  return order != 0 ? order : compare_numbers(left->is_rethrow, right->is_rethrow);
}

static int compare_costs(struct throw_cost left, struct throw_cost right) {
  return left.nanoseconds != right.nanoseconds
             ? compare_numbers(right.nanoseconds, left.nanoseconds)
             : compare_numbers(right.throws, left.throws);
}

static int compare_paths(const void *one, const void *other) {
  const struct throw_path *left = one, *right = other;
  const int order = compare_kinds(left, right);
  return order != 0 ? order : compare_costs(left->cost, right->cost);
}

static int compare_groups(const void *one, const void *other) {
  const struct throw_group *left = one, *right = other;
  const int order = compare_costs(left->cost, right->cost);
  return order != 0 ? order : compare_kinds(left->paths, right->paths);
}

bool throw_report_group(struct throw_report *report) {
  if (report->path_count == 0)
    return true;
  report->groups = arena_allocate(&report->arena, report->path_count, sizeof *report->groups);
  if (report->groups == NULL)
    return false;
  qsort(report->paths, report->path_count, sizeof *report->paths, compare_paths);
  for (size_t i = 0; i < report->path_count; i++) {
    const struct throw_path *path = &report->paths[i];
    if (i == 0 || compare_kinds(path - 1, path) != 0)
      report->groups[report->group_count++].paths = path;
    struct throw_group *group = &report->groups[report->group_count - 1];
    group->path_count++;
    add_cost(&group->cost, path->cost);
  }
  qsort(report->groups, report->group_count, sizeof *report->groups, compare_groups);
  return true;
}
