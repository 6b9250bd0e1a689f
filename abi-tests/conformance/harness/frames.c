// The recording personality, and the ways to start unwinding below the frames of frames.S.
#include "harness.h"

#include <setjmp.h>
#include <signal.h>

_Static_assert(offsetof(struct frame, callee) == 16 && offsetof(struct frame, at_pad) == 24,
               "frames.S knows these offsets");

struct frame outer, middle, inner, interrupted, at_new_row, pusher, specimen;
struct frame *const all_frames[] = {&outer,      &middle, &inner,   &interrupted,
                                    &at_new_row, &pusher, &specimen};
const int callee_saved[] = {RBX, RBP, R12, R13, R14, R15};
struct script script;
struct _Unwind_Exception *thrown;
static sigjmp_buf way_out;

// Called from frames.S.
_Unwind_Reason_Code personality(int version, _Unwind_Action actions, uint64_t exception_class,
                                struct _Unwind_Exception *object, struct _Unwind_Context *context,
                                struct frame *frame);
bool landed(struct frame *frame);
void resume_returned(void);

static void say_cleanup(_Unwind_Reason_Code reason, struct _Unwind_Exception *object) {
  say("cleanup: %s%s", reason_name(reason), object == thrown ? "" : ", with the wrong object");
}

#define RESET(which, index)                                                                        \
  extern const char which##_start[], which##_site[], which##_pad[], which##_lsda[];                \
  (which) = (struct frame) {                                                                       \
    .name = #which, .number = (index), .start = (uintptr_t)which##_start,                          \
    .site = (uintptr_t)which##_site, .pad = (uintptr_t)which##_pad,                                \
    .lsda = (uintptr_t)which##_lsda                                                                \
  }

void reset_frames(void) {
  RESET(outer, 1);
  RESET(middle, 2);
  RESET(inner, 3);
  RESET(interrupted, 4);
  RESET(at_new_row, 5);
  RESET(pusher, 6);
  specimen = (struct frame){.name = "specimen", .number = 7};
  outer.role = CATCHES;
  script = (struct script){0};
  static _Alignas(16) struct _Unwind_Exception object;
  object = (struct _Unwind_Exception){TEST_CLASS, say_cleanup, 0, 0};
  thrown = &object;
}

uint64_t mark(const struct frame *frame, int number) {
  return UINT64_C(0xf0f0000000000000) + (frame->number << 8) + (uint64_t)number;
}

struct frame *frame_at(uint64_t address) {
  for (size_t i = 0; i < FRAME_COUNT; i++)
    if (address != 0 && all_frames[i]->site == address)
      return all_frames[i];
  return NULL;
}

// The first register that arrived wrong, or -1.
static int wrong_register(const struct frame *frame) {
  for (size_t i = 0; i < CALLEE_SAVED_COUNT; i++)
    if (frame->at_pad[callee_saved[i]] != mark(frame, callee_saved[i]))
      return callee_saved[i];
  return frame->at_pad[RSP] == frame->sp ? -1 : RSP;
}

bool landed_intact(const struct frame *frame) {
  return frame->has_landed && wrong_register(frame) < 0;
}

void say_landing(const struct frame *frame) {
  const int wrong = wrong_register(frame);
  if (!frame->has_landed)
    say("%s did not land", frame->name);
  else if (wrong < 0)
    say("%s landed intact", frame->name);
  else
    say("%s landed with %s = %s", frame->name, register_name(wrong), name_of(frame->at_pad[wrong]));
}

_Unwind_Reason_Code personality(int version, _Unwind_Action actions, uint64_t exception_class,
                                struct _Unwind_Exception *object, struct _Unwind_Context *context,
                                struct frame *frame) {
  const struct visit visit = {frame,  version, actions, exception_class,
                              object, context, NULL,    __builtin_return_address(0)};
  // Whether _Unwind_Resume visits the frame that called it is left open, so that is not narrated.
  if (script.narrate && !frame->has_landed)
    say("%s: %s", frame->name, action_names(actions));
  if (script.on_personality != NULL)
    script.on_personality(&visit);
  if (frame->has_landed)
    return _URC_CONTINUE_UNWIND;

  const bool is_search = (actions & _UA_SEARCH_PHASE) != 0;
  const _Unwind_Reason_Code answer = is_search ? frame->search_answer : frame->cleanup_answer;
  if (answer != _URC_NO_REASON)
    return answer;
  if (is_search)
    return frame->role == CATCHES ? _URC_HANDLER_FOUND : _URC_CONTINUE_UNWIND;
  if (frame->role == PASSES)
    return _URC_CONTINUE_UNWIND;
  _Unwind_SetIP(context, frame->pad);
  if (script.before_install != NULL)
    script.before_install(&visit);
  return _URC_INSTALL_CONTEXT;
}

// Returns whether the pad is to call _Unwind_Resume.
bool landed(struct frame *frame) {
  frame->has_landed = true;
  if (script.narrate)
    say("%s: landing pad", frame->name);
  if (script.on_landing != NULL)
    script.on_landing(frame);
  return frame->role != CATCHES;
}

void resume_returned(void) {
  say("_Unwind_Resume returned");
  leave();
}

void run(void (*action)(void)) {
  for (size_t i = 0; i < FRAME_COUNT; i++)
    all_frames[i]->has_landed = false;
  outer.callee = (void (*)(void))middle.start;
  middle.callee = (void (*)(void))inner.start;
  inner.callee = action;
  if (sigsetjmp(way_out, 0) == 0)
    ((void (*)(void))outer.start)();
}

static const struct frame *trapping;

static void on_trap(int number) {
  (void)number;
  trapping->callee();
  leave();
}

void run_through(struct frame *frame, void (*action)(void)) {
  if (frame == &interrupted || frame == &at_new_row) {
    trapping = frame;
    const struct sigaction handling = {.sa_handler = on_trap,
                                       .sa_flags = SA_NODEFER | SA_ONSTACK | (int)SA_RESETHAND};
    need(sigaction(SIGILL, &handling, NULL) == 0, "a signal handler");
  }
  frame->callee = action;
  run((void (*)(void))frame->start);
}

void leave(void) {
  siglongjmp(way_out, 1);
}

void raise_exception(void) {
  say("returned %s", reason_name(_Unwind_RaiseException(thrown)));
  leave();
}

bool is_end_of_stack(const struct visit *visit) {
  return (visit->actions & _UA_END_OF_STACK) != 0 || _Unwind_GetIP(visit->context) == 0 ||
         _Unwind_GetCFA(visit->context) == 0;
}

static _Unwind_Reason_Code stop(int version, _Unwind_Action actions, uint64_t exception_class,
                                struct _Unwind_Exception *object, struct _Unwind_Context *context,
                                void *parameter) {
  struct frame *frame = frame_at(_Unwind_GetIP(context));
  const struct visit visit = {frame,  version, actions,   exception_class,
                              object, context, parameter, __builtin_return_address(0)};
  if (script.narrate && frame != NULL)
    say("stop at %s", frame->name);
  if (script.on_stop != NULL)
    return script.on_stop(&visit);
  if (frame == &outer)
    leave();
  return _URC_NO_REASON;
}

void force_unwind(void) {
  say("returned %s", reason_name(_Unwind_ForcedUnwind(thrown, stop, &script)));
  leave();
}

static _Unwind_Reason_Code trace(struct _Unwind_Context *context, void *parameter) {
  const struct visit visit = {
      .frame = frame_at(_Unwind_GetIP(context)), .context = context, .parameter = parameter};
  if (visit.frame != NULL && script.on_trace != NULL)
    script.on_trace(&visit);
  else if (visit.frame != NULL)
    say("%s", visit.frame->name);
  return _URC_NO_REASON;
}

void trace_frames(void) {
  _Unwind_Backtrace(trace, &script);
  leave();
}
