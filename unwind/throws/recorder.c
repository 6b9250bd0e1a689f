#include "unwind/throws/watchers.h"

#include <errno.h>
#include <sys/syscall.h>

#include "unwind/core/base/message.h"
#include "unwind/core/base/settings.h"
#include "unwind/core/base/system.h"
#include "unwind/core/base/text.h"

struct recording *_Atomic attached_recording;
/* An errno, until it has been reported. Most of a service's helpers never throw. */
static _Atomic int start_error;

bool recorder_start(void) {
  const struct phrase value = phrase_of(environment_value(RECORDING_VARIABLE));
  if (value.size == 0 || hook_copy_is_idle())
    return false;
  const char *rest = text_after(value.text, RECORDING_PREFIX);
  uint32_t given;
  int id, error = ENOMEM;
  const bool is_given =
      rest != NULL &&
      phrase_to_number((struct phrase){rest, value.size - (size_t)(rest - value.text)}, INT32_MAX,
                       &given);
  if (!is_given && !environment_switch(RECORDING_VARIABLE, false))
    return false;
  struct recording *recording = NULL;
  if (flights_prepare())
    recording =
        is_given ? recording_attach((int)given, true, &error) : recording_create(&id, &error);
  if (recording != NULL)
    recording->processes++;
  else
    start_error = error;
  attached_recording = recording;
  return true;
}

static COLD void report_start_error(void) {
  const int error = atomic_exchange(&start_error, 0);
  if (error != 0)
    message("this process's throws are not recorded: %s",
            error == EINVAL || error == EIDRM
                ? "the recording has ended, or is in another IPC namespace"
            : error == EACCES ? "the recording is another user's"
            : error == EPROTO ? "the recording is another version of uncoil's"
                              : "no System V shared memory is to be had");
}

static void add_to(_Atomic uint64_t *sum, uint64_t amount) {
  if (amount != 0)
    atomic_fetch_add_explicit(sum, amount, memory_order_relaxed);
}

static uint32_t record_type(struct recording *recording, struct flight *flight) {
  /* A rethrow of an unloaded type is still of the type that it had. */
  if (flight->thrown.object == 0 && flight->earlier.path != 0) {
    const struct recorded_item *earlier = recording_at(recording, flight->earlier.path);
    return ((const struct recorded_path *)earlier->key)->type;
  }
  uint64_t *words = flight->key;
  words[0] = has_cxx_class(flight->exception) ? CXX_CLASS_GNU : flight->class;
  const uint8_t *name = flight->thrown.object != 0 ? (const uint8_t *)flight->thrown.name : NULL;
  uint32_t count = 1;
  while (name != NULL && *name != '\0' && count < COUNT_OF(flight->key)) {
    uint64_t word = 0;
    for (unsigned shift = 0; shift < 64 && *name != '\0'; shift += CHAR_BIT)
      word |= (uint64_t)*name++ << shift;
    words[count++] = word;
  }
  bool is_new;
  return recording_add(recording, (struct item_key){ITEM_TYPE, count, words}, &is_new);
}

static uint32_t add_path(struct recording *recording, struct recorded_path *path,
                         uint32_t frame_count) {
  enum { HEAD_WORDS = sizeof *path / sizeof(uint64_t) };
  struct item_key key = {ITEM_PATH, HEAD_WORDS + frame_count, path};
  if (LOAD_RELAXED(recording->used_units) > RECORDING_UNITS / 2 && frame_count > CROWDED_FRAMES) {
    const uint32_t found = recording_find(recording, key);
    if (found != 0)
      return found;
    path->is_cut = true;
    key.word_count = HEAD_WORDS + CROWDED_FRAMES;
  }
  bool is_new;
  return recording_add(recording, key, &is_new);
}

/* The stack is taken only now, or the search would find its frames cached and seem too quick.
   `end` is null if the search did not end at a frame. */
static void end_search(struct recording *recording, struct flight *flight,
                       enum throw_outcome outcome, const struct watched_frame *end) {
  const uint64_t search_ticks = stopwatch_lap(&flight->stopwatch, recording, false);
  flight->is_searching = false;
  const uint32_t type = record_type(recording, flight);
  struct recorded_path *path = (struct recorded_path *)flight->key;
  *path = (struct recorded_path){
      .type = type, .outcome = (uint8_t)outcome, .is_uncached = setting_is_on(SETTING_CACHE_OFF)};
  bool is_cut;
  uint32_t count =
      take_throw_stack(flight->thrower, path->frames, RECORDED_FRAMES + OWN_FRAMES, &is_cut);
  path->is_cut = is_cut || count > RECORDED_FRAMES;
  count = count < RECORDED_FRAMES ? count : RECORDED_FRAMES;
  const bool has_end_frame = end != NULL && outcome != OUTCOME_NO_HANDLER;
  const bool is_end_kept =
      has_end_frame && end->depth < count && path->frames[end->depth] == end->ip;
  record_frames(recording, path->frames, count);
  flight->handler_sp = end != NULL ? end->sp : 0;
  path->end_index = end != NULL ? (uint32_t)end->depth : 0;
  path->status = outcome == OUTCOME_BAD_FRAME ? (uint8_t)end->status : 0;
  if (has_end_frame)
    path->end_frame = is_end_kept ? path->frames[end->depth] : end->ip;
  if (has_end_frame && !is_end_kept)
    record_frames(recording, &path->end_frame, 1);
  if (outcome != OUTCOME_CAUGHT)
    path->origin = flight_origin(flight);
  /* The throw that a destructor was run for, if one of those threw this. */
  const struct flight *outer =
      outcome == OUTCOME_NOEXCEPT ? flight_before(flight->tick, false) : NULL;
  path->during = outer != NULL ? outer->progress.path : 0;
  if (outcome >= OUTCOME_NO_HANDLER)
    flight->thread_id = system_call(SYS_gettid, 0, 0, 0, 0, 0);
  flight->progress.path = type != 0 ? add_path(recording, path, count) : 0;
  flight_note_origin(flight);
  if (flight->progress.path == 0) {
    add_to(&recording->lost_throws, 1);
    return;
  }
  struct tally *tally = recording_tally(recording, flight->progress.path);
  add_to(&tally->of[COUNT_THROWS], 1);
  add_to(&tally->of[COUNT_QUESTIONS], flight->questions);
  add_to(&tally->of[COUNT_SEARCH_TICKS], search_ticks);
  const uint64_t own_ticks = stopwatch_lap(&flight->stopwatch, recording, false);
  flight->stopwatch.own_ticks += own_ticks;
}

void recorder_abandon_search(struct flight *flight) {
  end_search(attached_recording, flight, OUTCOME_UNKNOWN, NULL);
}

/* No table says which of the functions that were inlined into a frame has the catch block. But the
   block calls the runtime to end itself, or to rethrow, and that call has its place in the source. */
static NOINLINE uint64_t find_call_in_handler(struct recording *recording, uint64_t handler_sp) {
  uncoil_cursor cursor;
  uncoil_status status = uncoil_cursor_init(&cursor);
  for (int i = 0; status == UNCOIL_OK && i < OWN_FRAMES; i++) {
    uint64_t frame = uncoil_cursor_address(&cursor);
    if (uncoil_cursor_sp(&cursor) == handler_sp) {
      record_frames(recording, &frame, 1);
      return frame;
    }
    status = uncoil_cursor_step(&cursor);
  }
  return FRAME_UNKNOWN;
}

/* Looking costs as much as a first throw. So once there are many paths, a path must be used twice. */
static void leave_handler(struct recording *recording, struct throw_progress progress,
                          uint64_t handler_sp) {
  enum { FEW_UNITS = RECORDING_UNITS / 16 };
  struct recorded_item *path = recording_at(recording, progress.path);
  if (progress.has_landed && progress.path != 0 && LOAD_RELAXED(path->call_in_handler) == 0 &&
      (progress.path < FEW_UNITS || path->tally.of[COUNT_THROWS] > 1))
    STORE_RELAXED(path->call_in_handler, find_call_in_handler(recording, handler_sp));
}

/* By what the personality has left in the header. Another language's leaves nothing. */
static enum throw_outcome outcome_at_handler(const struct flight *flight) {
  if (flight->thrown.object == 0)
    return OUTCOME_CAUGHT;
  const struct cxx_catch *found = &flight->thrown.header->found;
  return found->lsda != 0 && found->landing_pad == 0 ? OUTCOME_NOEXCEPT
         : found->selector < 0                       ? OUTCOME_SPECIFICATION
                                                     : OUTCOME_CAUGHT;
}

static void land_throw(struct recording *recording, struct flight *flight) {
  if (flight->progress.path != 0) {
    const uint64_t ticks = stopwatch_lap(&flight->stopwatch, recording, true);
    struct tally *tally = recording_tally(recording, flight->progress.path);
    add_to(&tally->of[COUNT_UNWIND_TICKS], ticks);
    add_to(&tally->of[COUNT_OWN_TICKS], flight->stopwatch.own_ticks);
    add_to(&tally->of[COUNT_LANDINGS], 1);
  }
  flight->stopwatch.own_ticks = 0;
}

void recorder_watch(enum throw_event event, struct flight *flight,
                    const struct watched_frame *frame) {
  struct recording *recording = attached_recording;
  if (recording == NULL && event == THROW_BEGINS && start_error != 0)
    report_start_error();
  if (recording == NULL || flight == NULL)
    return;
  if (event == THROW_BEGINS) {
    leave_handler(recording, flight->earlier, flight->handler_sp);
    stopwatch_start(&flight->stopwatch, recording);
    if (flight->exception->stop != NULL)
      end_search(recording, flight, OUTCOME_FORCED, NULL);
  } else if (event == THROW_ASKS) {
    flight->questions++;
    flight->asked_ip = frame->ip;
  } else if (event == THROW_LANDS) {
    land_throw(recording, flight);
  } else if (event == THROW_DELETED) {
    /* LuaJIT deletes a foreign exception just before it enters its handler. */
    if (flight->progress.has_landed)
      leave_handler(recording, flight->progress, flight->handler_sp);
    else if (flight->thread_id == 0 && !flight->is_searching && flight->thread == thread_pointer())
      land_throw(recording, flight);
  } else if (flight->is_searching) {
    end_search(recording, flight,
               event == THROW_FINDS_HANDLER           ? outcome_at_handler(flight)
               : frame->status == UNCOIL_END_OF_STACK ? OUTCOME_NO_HANDLER
                                                      : OUTCOME_BAD_FRAME,
               frame);
  }
}
