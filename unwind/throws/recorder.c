#include "unwind/throws/recorder.h"

#include <errno.h>

#include "personality/predict/cxx_exception.h"
#include "unwind/core/base/message.h"
#include "unwind/core/base/settings.h"
#include "unwind/core/base/text.h"
#include "unwind/throws/flights.h"
#include "unwind/throws/recorded_files.h"

/* Set once, after the flights are ready. */
static struct recording *_Atomic attached;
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
  attached = recording;
  return true;
}

bool recorder_is_on(void) {
  return attached != NULL;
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
  atomic_fetch_add_explicit(sum, amount, memory_order_relaxed);
}

static uint32_t record_type(struct recording *recording, const struct exception *exception,
                            uint64_t *words, uint32_t capacity) {
  const bool is_native = cxx_is_native(exception);
  words[0] = is_native ? CXX_CLASS_GNU : exception->class;
  const uint64_t type = is_native ? cxx_thrown_type(exception) : 0;
  /* A std::type_info is a virtual table and a name. */
  const uint8_t *name = type != 0 ? pointer_at(load_word(type + sizeof(uint64_t))) : NULL;
  uint32_t count = 1;
  while (name != NULL && *name != '\0' && count < capacity) {
    uint64_t word = 0;
    for (unsigned shift = 0; shift < 64 && *name != '\0'; shift += CHAR_BIT)
      word |= (uint64_t)*name++ << shift;
    words[count++] = word;
  }
  return recording_add(recording, (struct entry_key){ENTRY_TYPE, count, words}, 0);
}

static uint32_t record_stack(struct recording *recording, struct recorded_stack *stack,
                             uint32_t frame_count) {
  struct entry_key key = {ENTRY_STACK, 1 + frame_count, stack};
  const uint32_t found = recording_find(recording, key);
  if (found != 0)
    return found;
  if (recording->used_units > RECORDING_UNITS / 2 && frame_count > CROWDED_FRAMES) {
    stack->is_cut = true;
    key.word_count = 1 + CROWDED_FRAMES;
  }
  return recording_add(recording, key, 0);
}

void recorder_begin(const struct exception *exception, const struct watched_frame *thrower) {
  struct recording *recording = attached;
  if (recording == NULL) {
    if (start_error != 0)
      report_start_error();
    return;
  }
  struct flight *flight = flight_begin(exception);
  struct recorded_stack *stack = (struct recorded_stack *)flight->key;
  const uint32_t type = record_type(recording, exception, flight->key, COUNT_OF(flight->key));
  bool is_cut;
  const uint32_t count =
      take_throw_stack(thrower, stack->frames, RECORDED_FRAMES + OWN_FRAMES, &is_cut);
  record_frames(recording, stack->frames, count);
  stack->type = type;
  stack->is_cut = is_cut;
  stack->is_forced = exception->stop != NULL;
  flight->frame_count = count;
  flight->ending = 0;
  flight->stack = type != 0 ? record_stack(recording, stack, count) : 0;
  flight_note_origin(exception, flight->stack);
  add_to(flight->stack != 0 ? &recording_tally(recording, flight->stack)->count
                            : &recording->lost_throws,
         1);
  stopwatch_start(&flight->stopwatch);
}

static uint64_t frame_at(struct recording *recording, uint64_t ip) {
  record_frames(recording, &ip, 1);
  return ip;
}

/* For a frame beyond those that were kept. */
static COLD uint64_t count_frames_before(uint64_t ip, uint64_t thrower,
                                         struct recording *recording) {
  uncoil_cursor cursor;
  uint64_t count = 0;
  for (uncoil_status status = uncoil_cursor_init(&cursor);
       status == UNCOIL_OK && uncoil_cursor_address(&cursor) != ip;
       status = uncoil_cursor_step(&cursor))
    count += count != 0 || frame_at(recording, uncoil_cursor_address(&cursor)) == thrower;
  return count;
}

/* Counts the ending, and the frames that are crossed but for the one that called the unwinder. */
static void count_ending(struct recording *recording, const struct flight *flight, uint64_t frame,
                         uint64_t ip) {
  const struct recorded_stack *stack = (const struct recorded_stack *)flight->key;
  uint64_t index = 0;
  while (index < flight->frame_count && stack->frames[index] != frame)
    index++;
  if (index == flight->frame_count && index >= RECORDED_FRAMES)
    index = count_frames_before(ip, stack->frames[0], recording);
  struct tally *tally = recording_tally(recording, flight->ending);
  add_to(&tally->frames, index - (index != 0));
  add_to(&tally->count, 1);
}

static struct entry_key key_of(const struct recorded_ending *ending) {
  return (struct entry_key){ENTRY_ENDING, sizeof *ending / sizeof(uint64_t), ending};
}

static uint32_t note_for(const struct exception *exception, struct throw_verdict verdict) {
  if (verdict.outcome != OUTCOME_CAUGHT)
    return flight_origin(exception);
  return verdict.catch_clause != 0 ? (uint32_t)(verdict.catch_clause - verdict.ip) : 0;
}

static struct flight *counted_flight(const struct exception *exception) {
  struct flight *flight = attached != NULL ? flight_of(exception) : NULL;
  if (flight == NULL || flight->stack != 0)
    return flight;
  flight_end(exception);
  return NULL;
}

void recorder_find_handler(const struct exception *exception, const struct watched_frame *frame) {
  struct flight *flight = counted_flight(exception);
  if (flight == NULL)
    return;
  struct recording *recording = attached;
  uint64_t ip = frame->ip;
  struct recorded_ending ending = {flight->stack, OUTCOME_CAUGHT, 0, frame_at(recording, ip)};
  if ((flight->ending = recording_find(recording, key_of(&ending))) == 0) {
    const uint64_t ticks = stopwatch_ticks(&flight->stopwatch, recording);
    const struct throw_verdict verdict = verdict_at_handler(exception, frame);
    ending.outcome = (uint16_t)verdict.outcome;
    ending.frame = frame_at(recording, ip = verdict.ip);
    flight->ending = recording_add(recording, key_of(&ending), note_for(exception, verdict));
    /* The verdict's time is not the throw's. */
    if (flight->ending != 0 && ending.outcome == OUTCOME_CAUGHT)
      add_to(&recording_tally(recording, flight->ending)->ticks, ticks);
    stopwatch_start(&flight->stopwatch);
  }
  if (flight->ending != 0)
    count_ending(recording, flight, ending.frame, ip);
  if (flight->ending == 0 || ending.outcome != OUTCOME_CAUGHT)
    flight_end(exception);
}

void recorder_land(const struct exception *exception) {
  const struct flight *flight = counted_flight(exception);
  if (flight == NULL)
    return;
  const uint64_t ticks = stopwatch_ticks(&flight->stopwatch, attached);
  if (flight->ending != 0)
    add_to(&recording_tally(attached, flight->ending)->ticks, ticks);
  flight_end(exception);
}

void recorder_fail(const struct exception *exception, struct throw_verdict verdict,
                   uncoil_status status) {
  struct flight *flight = counted_flight(exception);
  if (flight == NULL)
    return;
  const struct recorded_ending ending = {flight->stack, (uint16_t)verdict.outcome, (uint16_t)status,
                                         verdict.ip != 0 ? frame_at(attached, verdict.ip) : 0};
  flight->ending = recording_add(attached, key_of(&ending), note_for(exception, verdict));
  if (flight->ending != 0)
    count_ending(attached, flight, ending.frame, verdict.ip);
  flight_end(exception);
}
