#include "unwind/tools/cli/throws/throw_report.h"

#include <stdlib.h>

const struct frame_name *path_frame(const struct throw_path *path, size_t index) {
  const bool is_interrupted =
      index > 0 && name_frame(path->namer, path->frames[index - 1], false)->is_signal_frame;
  return name_frame(path->namer, path->frames[index], is_interrupted);
}

static const struct frame_name *own_function(const struct frame_name *name,
                                             enum throw_language language) {
  while (name != NULL && is_runtime_function(name, language))
    name = name->inlined_at;
  return name;
}

/* From a frame outwards. Null if the runtime has them all. */
static const struct frame_name *first_own_function(const struct throw_path *path, size_t index) {
  const struct frame_name *name = NULL;
  for (; name == NULL && index < path->frame_count; index++)
    if (!is_runtime_module(module_of_frame(path->namer, path->frames[index])))
      name = own_function(path_frame(path, index), path->type.language);
  return name;
}

static int compare_texts(const char *left, const char *right) {
  return left == right ? 0 : strcmp(left != NULL ? left : "", right != NULL ? right : "");
}

/* GCC may give the code of a `catch` no line, and it then has that of whatever lies before it. */
static bool follows_call(const struct frame_name *clause, const struct frame_name *call) {
  for (; call != NULL; call = call->inlined_at)
    if (compare_texts(call->function, clause->function) == 0 &&
        compare_texts(call->file, clause->file) == 0)
      return clause->line >= call->line;
  return false;
}

static const struct frame_name *find_catcher(const struct throw_path *path, uint64_t frame,
                                             int32_t clause_offset) {
  const enum throw_language language = path->type.language;
  const struct frame_name *call = name_frame(path->namer, frame, false), *name = call;
  const struct frame_name *clause = name_frame(path->namer, frame + (uint64_t)clause_offset, false);
  /* Any function of the frame may have the try block, but for those inside Rust's catch_unwind. */
  while (name->inlined_at != NULL &&
         (name->function == NULL || strstr(name->function, "std::panic::catch_unwind") == NULL))
    name = name->inlined_at;
  if (clause_offset != 0 && follows_call(clause, call)) {
    /* Clang may give it the line at which the last handler ends. */
    const struct frame_name *body = name_frame(path->namer, frame + (uint64_t)clause_offset, true);
    name = body->line < clause->line && follows_call(body, call) && follows_call(clause, body)
               ? body
               : clause;
  }
  const struct frame_name *own = own_function(name, language);
  /* Their handlers are always in the runtime, which the program has asked to catch. */
  if (own == NULL && (language == LANGUAGE_RUST || language == LANGUAGE_LUA))
    own = first_own_function(path, path->end_index + 1);
  return own != NULL ? own : name;
}

static void add_cost(struct throw_cost *sum, struct throw_cost cost) {
  sum->throws += cost.throws;
  sum->frames += cost.frames;
  sum->nanoseconds += cost.nanoseconds;
}

/* Per stack and per type of one recording, by reference. */
struct entry_summary {
  uint64_t ended_throws;
  struct thrown_type type;
};

static bool begin_path(struct frame_namer *namer, uint32_t reference,
                       struct entry_summary *summaries, struct throw_path *path) {
  const struct recorded_entry *entry = snapshot_entry(namer->snapshot, reference, ENTRY_STACK);
  const struct recorded_stack *stack = entry != NULL ? (const void *)entry->key : NULL;
  const struct recorded_entry *type =
      stack != NULL ? snapshot_entry(namer->snapshot, stack->type, ENTRY_TYPE) : NULL;
  if (type == NULL)
    return false;
  if (summaries[stack->type].type.name == NULL)
    summaries[stack->type].type = describe_type(type, stack->is_forced != 0, &namer->arena);
  *path = (struct throw_path){.type = summaries[stack->type].type,
                              .outcome = stack->is_forced != 0 ? OUTCOME_FORCED : OUTCOME_UNKNOWN,
                              .is_cut = stack->is_cut != 0,
                              .namer = namer,
                              .frames = stack->frames,
                              .frame_count = entry->word_count - 1U,
                              .end_index = entry->word_count - 1U};
  /* A sanitizer may stand between the runtime and the unwinder. */
  const bool is_cxx = path->type.language == LANGUAGE_CXX;
  for (size_t i = 0; is_cxx && i < 2 && i < path->frame_count; i++)
    path->is_rethrow |= is_rethrowing_function(path_frame(path, i));
  if ((path->thrower = first_own_function(path, is_cxx ? 1 : 0)) == NULL)
    path->thrower = path_frame(path, path->frame_count > 1 ? 1 : 0);
  return true;
}

static bool keep_path(struct throw_report *report, const struct throw_path *path) {
  struct throw_path *paths =
      arena_grow(&report->arena, report->paths, report->path_count, sizeof *paths);
  if (paths == NULL)
    return false;
  report->paths = paths;
  paths[report->path_count++] = *path;
  add_cost(&report->total, path->cost);
  report->rethrows += path->is_rethrow ? path->cost.throws : 0;
  report->cut_throws += path->is_cut ? path->cost.throws : 0;
  return true;
}

static void end_path(struct throw_path *path, const struct recorded_entry *entry) {
  const struct recorded_ending *ending = (const void *)entry->key;
  path->outcome = ending->outcome <= OUTCOME_BAD_FRAME ? ending->outcome : OUTCOME_UNKNOWN;
  path->status = ending->status;
  if (ending->frame == 0)
    return;
  for (path->end_index = 0; path->end_index < path->frame_count; path->end_index++)
    if (path->frames[path->end_index] == ending->frame)
      break;
  path->ender = path->outcome == OUTCOME_CAUGHT
                    ? find_catcher(path, ending->frame, (int32_t)entry->note)
                    : name_frame(path->namer, ending->frame, false);
}

/* libstdc++'s terminate handler rethrows to itself for what(), which is not the program's doing. */
static bool is_terminate_handlers(const struct throw_path *path) {
  enum { HANDLER = 1, FARTHEST_CALLER = 4 };
  if (!path->is_rethrow || path->end_index != HANDLER || path->frame_count <= HANDLER ||
      !is_runtime_function(path_frame(path, HANDLER), LANGUAGE_CXX))
    return false;
  for (size_t i = HANDLER + 1; i <= FARTHEST_CALLER && i < path->frame_count; i++)
    if (is_terminating_function(path_frame(path, i)))
      return true;
  return false;
}

static const struct throw_path *origin_path(struct frame_namer *namer, uint32_t stack,
                                            struct entry_summary *summaries) {
  struct throw_path *origin = arena_allocate(&namer->arena, 1, sizeof *origin);
  return origin != NULL && begin_path(namer, stack, summaries, origin) ? origin : NULL;
}

bool throw_report_add(struct throw_report *report, struct frame_namer *namer) {
  const struct snapshot snapshot = namer->snapshot;
  const struct recording *recording = snapshot.recording;
  const double tick = tick_nanoseconds(recording);
  struct entry_summary *summaries =
      arena_allocate(&report->arena, RECORDING_UNITS, sizeof *summaries);
  if (summaries == NULL)
    return false;
  struct throw_path path;
  struct entry_position position = {0};
  for (uint32_t reference; (reference = snapshot_next(snapshot, ENTRY_ENDING, &position)) != 0;) {
    const struct recorded_entry *entry = snapshot_entry(snapshot, reference, ENTRY_ENDING);
    const uint32_t stack = ((const struct recorded_ending *)entry->key)->stack;
    const struct throw_counts counts = snapshot_counts(snapshot, entry);
    if (counts.throws == 0 || !begin_path(namer, stack, summaries, &path))
      continue;
    end_path(&path, entry);
    path.cost =
        (struct throw_cost){counts.throws, counts.frames, (uint64_t)((double)counts.ticks * tick)};
    summaries[stack].ended_throws += counts.throws;
    if (outcome_is_failure(path.outcome) && entry->note != stack)
      path.origin = origin_path(namer, entry->note, summaries);
    if (!is_terminate_handlers(&path) && !keep_path(report, &path))
      return false;
  }
  position = (struct entry_position){0};
  for (uint32_t stack; (stack = snapshot_next(snapshot, ENTRY_STACK, &position)) != 0;) {
    const uint64_t begun =
        snapshot_counts(snapshot, snapshot_entry(snapshot, stack, ENTRY_STACK)).throws;
    if (begun <= summaries[stack].ended_throws || !begin_path(namer, stack, summaries, &path))
      continue;
    path.cost.throws = begun - summaries[stack].ended_throws;
    if (!keep_path(report, &path))
      return false;
  }
  report->lost_throws += recording->lost_throws;
  report->total.throws += recording->lost_throws;
  return true;
}

static int compare_numbers(uint64_t left, uint64_t right) {
  return (left > right) - (left < right);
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
