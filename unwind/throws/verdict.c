#include "unwind/throws/verdict.h"

#include "personality/lsda/local_lsda.h"
#include "personality/predict/cxx_exception.h"
#include "personality/predict/stock.h"
#include "unwind/core/base/system.h"
#include "unwind/core/site/lookup.h"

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
    return false;
  struct watched_frame copy = *frame;
  const uint64_t personality = look_up(&copy);
  const enum personality_kind kind =
      personality != 0 ? personality_kind_of(personality) : PERSONALITY_NOT_CODE;
  return kind == PERSONALITY_STOCK_CXX || (kind == PERSONALITY_UNKNOWN && cxx_is_native(exception));
}

struct throw_verdict verdict_at_failure(const struct exception *exception,
                                        const struct watched_frame *frame) {
  (void)exception;
  return frame->status == UNCOIL_END_OF_STACK
             ? (struct throw_verdict){OUTCOME_NO_HANDLER, 0, 0}
             : (struct throw_verdict){OUTCOME_BAD_FRAME, frame->ip, 0};
}

struct throw_verdict verdict_at_handler(const struct exception *exception,
                                        const struct watched_frame *frame) {
  struct module module;
  uint64_t pad;
  if (find_pad(frame, &module, &pad) == UNCOIL_NO_TABLE && terminates_in_phase_2(exception))
    return (struct throw_verdict){OUTCOME_NOEXCEPT, frame->ip, 0};
  const bool is_forbidden =
      pad != 0 && cxx_is_native(exception) && cxx_header_of(exception)->found.selector < 0;
  return (struct throw_verdict){is_forbidden ? OUTCOME_SPECIFICATION : OUTCOME_CAUGHT, frame->ip,
                                0};
}
