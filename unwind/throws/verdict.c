/* A function that must not throw shows in one of four ways. GCC leaves the call out of the
   call-site table; or, around a try block, gives it a cleanup that terminates. Clang gives it a
   catch (...) that terminates. Before C++17, throw() is a filter that nothing passes. */
#include "unwind/throws/verdict.h"

#include "personality/lsda/local_lsda.h"
#include "personality/predict/cxx_exception.h"
#include "personality/predict/stock.h"
#include "unwind/core/base/system.h"
#include "unwind/core/site/lookup.h"
#include "unwind/include/uncoil/trace.h"
#include "unwind/throws/pad_fate.h"

static uint64_t inside_call(const struct watched_frame *frame) {
  return frame->ip - (frame->is_interrupted ? 0 : 1);
}

/* Fills in the frame's function and LSDA, and returns its personality, or 0. */
static NOINLINE uint64_t look_up(struct watched_frame *frame) {
  struct lookup lookup;
  if (lookup_code(inside_call(frame), &lookup) != UNCOIL_OK || lookup.provider != NULL)
    return 0;
  frame->function_start = lookup.fde.start;
  frame->lsda = lookup.fde.lsda;
  uint64_t personality = lookup.fde.personality;
  if (lookup.fde.personality_is_slot &&
      !probed_memory.read(NULL, personality, &personality, sizeof personality))
    return 0;
  return personality;
}

/* As lsda_find_call_site, but UNCOIL_BAD_LSDA for a frame with no LSDA or no module. */
static NOINLINE uncoil_status find_pad(const struct watched_frame *frame, struct module *module,
                                       uint64_t *pad) {
  struct local_lsda lsda;
  const uncoil_status status =
      frame->lsda != 0 && module_find(inside_call(frame), module)
          ? local_find_call_site(module, frame->lsda, frame->function_start, inside_call(frame),
                                 &lsda)
          : UNCOIL_BAD_LSDA;
  *pad = status == UNCOIL_OK ? lsda.call_site.landing_pad : 0;
  return status;
}

/* libstdc++ reports a handler where a call is not listed, and terminates in phase 2. */
static bool terminates_in_phase_2(const struct exception *exception) {
  return cxx_runtime_class(exception) == CXX_CLASS_GNU && exception->stop == NULL;
}

bool asking_terminates(const struct exception *exception, const struct watched_frame *frame) {
  if (terminates_in_phase_2(exception))
    return false;
  struct module module;
  uint64_t pad;
  if (find_pad(frame, &module, &pad) != UNCOIL_NO_TABLE)
    return exception->stop != NULL && pad != 0 &&
           pad_fate_of(&module, pad, SELECTOR_UNKNOWN).terminates;
  struct watched_frame copy = *frame;
  const uint64_t personality = look_up(&copy);
  const enum personality_kind kind =
      personality != 0 ? personality_kind_of(personality) : PERSONALITY_NOT_CODE;
  return kind == PERSONALITY_STOCK_CXX || (kind == PERSONALITY_UNKNOWN && cxx_is_native(exception));
}

/* Hashes of a call and its module's load, for calls whose cleanup does not terminate: stacks are
   many, but share their frames. Relaxed, since each word is true by itself. */
static _Atomic uint64_t harmless_calls[4096];

static bool cleanup_terminates(uint64_t ip, bool is_interrupted) {
  struct watched_frame frame = {.ip = ip, .is_interrupted = is_interrupted};
  struct module module;
  if (!module_find(inside_call(&frame), &module))
    return false;
  const uint64_t hash = mix_hash(mix_hash(0, inside_call(&frame)), module.load);
  _Atomic uint64_t *harmless = &harmless_calls[hash % COUNT_OF(harmless_calls)];
  if (atomic_load_explicit(harmless, memory_order_relaxed) == hash)
    return false;
  uint64_t pad = 0;
  if (look_up(&frame) != 0)
    find_pad(&frame, &module, &pad);
  if (pad != 0 && pad_fate_of(&module, pad, 0).terminates)
    return true;
  if (module.load != LOAD_UNKNOWN)
    atomic_store_explicit(harmless, hash, memory_order_relaxed);
  return false;
}

/* The first frame before `last` whose cleanup terminates, or 0. */
static NOINLINE uint64_t find_terminating_cleanup(const struct watched_frame *last) {
  uncoil_cursor cursor;
  for (uncoil_status status = uncoil_cursor_init(&cursor);
       status == UNCOIL_OK && uncoil_cursor_sp(&cursor) != last->sp;
       status = uncoil_cursor_step(&cursor)) {
    const uint64_t ip = uncoil_cursor_address(&cursor);
    if (cleanup_terminates(ip, uncoil_cursor_registers(&cursor)->interrupted != 0))
      return ip;
  }
  return 0;
}

/* GCC hides the handlers around a call that it knows cannot throw. */
struct throw_verdict verdict_at_failure(const struct exception *exception,
                                        const struct watched_frame *frame) {
  const uint64_t cleanup = cxx_is_native(exception) ? find_terminating_cleanup(frame) : 0;
  if (cleanup != 0)
    return (struct throw_verdict){OUTCOME_NOEXCEPT, cleanup, 0};
  return frame->status == UNCOIL_END_OF_STACK
             ? (struct throw_verdict){OUTCOME_NO_HANDLER, 0, 0}
             : (struct throw_verdict){OUTCOME_BAD_FRAME, frame->ip, 0};
}

struct throw_verdict verdict_at_handler(const struct exception *exception,
                                        const struct watched_frame *frame) {
  const uint64_t cleanup = find_terminating_cleanup(frame);
  if (cleanup != 0)
    return (struct throw_verdict){OUTCOME_NOEXCEPT, cleanup, 0};
  struct module module;
  uint64_t pad;
  if (find_pad(frame, &module, &pad) == UNCOIL_NO_TABLE && terminates_in_phase_2(exception))
    return (struct throw_verdict){OUTCOME_NOEXCEPT, frame->ip, 0};
  if (pad == 0)
    return (struct throw_verdict){OUTCOME_CAUGHT, frame->ip, 0};
  const bool is_native = cxx_is_native(exception);
  const int32_t selector = is_native ? cxx_header_of(exception)->found.selector : SELECTOR_UNKNOWN;
  if (is_native && selector < 0)
    return (struct throw_verdict){OUTCOME_SPECIFICATION, frame->ip, 0};
  const struct pad_fate fate = pad_fate_of(&module, pad, selector);
  return (struct throw_verdict){fate.terminates ? OUTCOME_NOEXCEPT : OUTCOME_CAUGHT, frame->ip,
                                is_native ? fate.catch_clause : 0};
}
