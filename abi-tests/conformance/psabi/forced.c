// _Unwind_ForcedUnwind and its stop function.
#include "../harness/harness.h"

// psABI 6.2.3: A forced unwind has one phase, in which the stop function precedes each personality.
TEST(forced_has_one_phase) {
  script.narrate = true;
  run(force_unwind);
  // CHECK: stop at inner
  // CHECK: inner: CLEANUP_PHASE FORCE_UNWIND
  // CHECK: stop at middle
  // CHECK: middle: CLEANUP_PHASE FORCE_UNWIND
  // CHECK: stop at outer
}

static _Unwind_Reason_Code say_arguments(const struct visit *visit) {
  if (visit->frame != &middle)
    return _URC_NO_REASON;
  say("version %d, %s", visit->version, action_names(visit->actions));
  say("class %s", name_of(visit->exception_class));
  say("%s object", visit->object == thrown ? "the" : "another");
  say("%s parameter", visit->parameter == &script ? "the" : "another");
  leave();
}

// psABI 6.2.3: The stop function gets a personality's arguments, and the stop parameter.
TEST(stop_arguments) {
  script.on_stop = say_arguments;
  run(force_unwind);
  // CHECK: version 1, CLEANUP_PHASE FORCE_UNWIND
  // CHECK: class 0x5445535441424921
  // CHECK: the object
  // CHECK: the parameter
}

static uint64_t plain_return_address;

__attribute__((noinline)) static void note_caller_and_force(void) {
  plain_return_address = (uintptr_t)__builtin_return_address(0);
  force_unwind();
}

static void frame_without_personality(void) {
  note_caller_and_force();
}

static _Unwind_Reason_Code find_plain_frame(const struct visit *visit) {
  if (_Unwind_GetIP(visit->context) == plain_return_address)
    say("stop at the plain frame");
  if (visit->frame == &inner)
    leave();
  return _URC_NO_REASON;
}

// psABI 6.2.3: The stop function is called for every frame, with a personality or without.
TEST(stop_sees_every_frame) {
  script.on_stop = find_plain_frame;
  run(frame_without_personality);
  // CHECK: stop at the plain frame
}

static _Unwind_Reason_Code delete_and_leave(const struct visit *visit) {
  if (visit->frame != &middle)
    return _URC_NO_REASON;
  _Unwind_DeleteException(visit->object);
  leave();
}

// psABI 6.2.3: The stop function may delete the exception and leave, and unwinding works afterwards.
TEST(stop_leaves_by_itself) {
  script.on_stop = delete_and_leave;
  run(force_unwind);
  run(raise_exception);
  say_landing(&outer);
  // CHECK: cleanup: {{.*}}
  // CHECK: outer landed intact
}

// psABI 6.2.6: Under FORCE_UNWIND a landing pad may run, and its Resume goes on with the forced unwind.
TEST(resume_stays_forced) {
  script.narrate = true;
  inner.role = middle.role = CLEANS_UP;
  run(force_unwind);
  // CHECK: stop at inner
  // CHECK: inner: CLEANUP_PHASE FORCE_UNWIND
  // CHECK: inner: landing pad
  // CHECK: stop at middle
  // CHECK: middle: CLEANUP_PHASE FORCE_UNWIND
  // CHECK: middle: landing pad
  // CHECK: stop at outer
}

static _Unwind_Reason_Code answer;

static _Unwind_Reason_Code answer_at_middle(const struct visit *visit) {
  return visit->frame == &middle ? answer : _URC_NO_REASON;
}

// psABI 6.2.3: Any answer but NO_REASON makes ForcedUnwind return FATAL_PHASE2_ERROR.
TEST(stop_error_is_returned) {
  script.on_stop = answer_at_middle;
  for (answer = _URC_FOREIGN_EXCEPTION_CAUGHT; answer <= _URC_CONTINUE_UNWIND; answer++)
    run(force_unwind);
  // CHECK: returned FATAL_PHASE2_ERROR
  // CHECK: returned FATAL_PHASE2_ERROR
  // CHECK: returned FATAL_PHASE2_ERROR
  // CHECK: returned FATAL_PHASE2_ERROR
  // CHECK: returned FATAL_PHASE2_ERROR
  // CHECK: returned FATAL_PHASE2_ERROR
  // CHECK: returned FATAL_PHASE2_ERROR
  // CHECK: returned FATAL_PHASE2_ERROR
}

static void (*at_end)(struct _Unwind_Context *context);

static _Unwind_Reason_Code wait_for_end(const struct visit *visit) {
  if (!is_end_of_stack(visit))
    return _URC_NO_REASON;
  if (at_end != NULL)
    at_end(visit->context);
  return answer;
}

static void force_to_end(void (*action)(struct _Unwind_Context *),
                         _Unwind_Reason_Code last_answer) {
  at_end = action;
  answer = last_answer;
  outer.role = PASSES;
  script.on_stop = wait_for_end;
  run(force_unwind);
}

static void say_end(struct _Unwind_Context *context) {
  (void)context;
  say("called at the end");
}

// psABI 6.2.3: The stop function is called once more after the last frame, and may answer END_OF_STACK.
// Like any answer but NO_REASON, that is returned as FATAL_PHASE2_ERROR.
TEST(stop_is_called_at_end) {
  force_to_end(say_end, _URC_END_OF_STACK);
  // CHECK: called at the end
  // CHECK: returned FATAL_PHASE2_ERROR
}

static void look_for_null(struct _Unwind_Context *context) {
  note("in GetGR(7), GetCFA not being null");
  const bool is_null = _Unwind_GetCFA(context) == 0 || _Unwind_GetGR(context, RSP) == 0;
  say("%s", is_null ? "a null stack pointer" : "neither GetCFA nor GetGR(7) is null");
  leave();
}

// psABI 6.2.3: In that last call the context has a null stack pointer.
// The text does not say which accessor shows it, so either will do.
TEST(null_stack_pointer_at_end) {
  force_to_end(look_for_null, _URC_END_OF_STACK);
  // CHECK: a null stack pointer
}

static void say_which_is_null(struct _Unwind_Context *context) {
  say("GetCFA %s", _Unwind_GetCFA(context) == 0 ? "does" : "does not");
  note("in GetGR(7)");
  say("GetGR(7) %s", _Unwind_GetGR(context, RSP) == 0 ? "does" : "does not");
  leave();
}

// psABI 6.2.3: Which accessor shows the null stack pointer?
READING(accessor_for_null) {
  force_to_end(say_which_is_null, _URC_END_OF_STACK);
}

// psABI 6.2.3: What if the stop function answers NO_REASON at the end of the stack?
// The text does not say.
READING(no_reason_at_end) {
  force_to_end(NULL, _URC_NO_REASON);
}

static _Unwind_Reason_Code compare_frame_pointer(const struct visit *visit) {
  if (_Unwind_GetGR(visit->context, RBP) != mark(&middle, RBP))
    return _URC_NO_REASON;
  say("arrived at %s", name_of(_Unwind_GetIP(visit->context)));
  leave();
}

// psABI 6.2.3: The text's longjmp_unwind works, which finds its target by the context's frame pointer.
TEST(longjmp_unwind) {
  script.on_stop = compare_frame_pointer;
  inner.role = CLEANS_UP;
  run(force_unwind);
  say_landing(&inner);
  // CHECK: arrived at the return address in middle
  // CHECK: inner landed intact
}
