// The functions and flags that the LSB and GCC add, and the registers that compilers really use.
#include "../harness/image.h"

// LSB, libgcc_s: _Unwind_Backtrace reports each frame from the innermost, and calls no personality.
TEST(backtrace_order) {
  script.narrate = true;
  run(trace_frames);
  // CHECK: inner
  // CHECK: middle
  // CHECK: outer
}

static struct {
  int calls, limit;
  uint64_t first, last;
  _Unwind_Reason_Code result;
} walk;

static _Unwind_Reason_Code record_frame(struct _Unwind_Context *context, void *parameter) {
  if (parameter != &walk)
    say("the wrong parameter");
  walk.last = _Unwind_GetIP(context);
  if (walk.calls++ == 0)
    walk.first = _Unwind_GetRegionStart(context);
  return walk.calls == walk.limit ? _URC_NORMAL_STOP : _URC_NO_REASON;
}

__attribute__((noinline)) static void walk_at_most(int limit) {
  walk.calls = 0;
  walk.limit = limit;
  walk.result = _Unwind_Backtrace(record_frame, &walk);
}

// LSB, libgcc_s: A backtrace begins with the caller of _Unwind_Backtrace.
TEST(backtrace_begins_at_caller) {
  walk_at_most(100);
  say("%s", walk.first == (uintptr_t)walk_at_most ? "the caller" : name_of(walk.first));
  // CHECK: the caller
}

// LSB, libgcc_s: A whole backtrace returns END_OF_STACK.
TEST(backtrace_reaches_end) {
  walk_at_most(100);
  say("%s", reason_name(walk.result));
  // CHECK: END_OF_STACK
}

// LSB, libgcc_s: A trace function ends the backtrace with any answer but NO_REASON.
TEST(backtrace_can_be_stopped) {
  walk_at_most(2);
  say("%d calls", walk.calls);
  // CHECK: 2 calls
}

// LSB, libgcc_s: What does a backtrace return when its trace function answers NORMAL_STOP?
READING(backtrace_stop_result) {
  walk_at_most(2);
  say("%s", reason_name(walk.result));
}

// LSB, libgcc_s: Does a backtrace end with a call whose address is zero?
READING(backtrace_ends_with_zero) {
  walk_at_most(100);
  say("%s", walk.last == 0 ? "yes" : "no");
}

// LSB, libgcc_s: _Unwind_FindEnclosingFunction gives a function's start, or null for other memory.
TEST(find_enclosing_function) {
  say("%s", name_of((uintptr_t)_Unwind_FindEnclosingFunction((void *)middle.site)));
  // CHECK: the start of middle
  say("%s", name_of((uintptr_t)_Unwind_FindEnclosingFunction(new_jit_image()->code + 8)));
  // CHECK: 0
}

// LSB, libgcc_s: _Unwind_Find_FDE gives the FDE and its function, or null beyond the FDE's range.
TEST(find_fde) {
  const struct image *image = describe(new_module(), usual_table());
  struct dwarf_eh_bases bases = {0};
  const void *fde = _Unwind_Find_FDE(image->code + SPECIMEN_CALL, &bases);
  say("%s, for %s", fde == image->fde ? "the FDE" : "not the FDE",
      name_of((uintptr_t)bases.function));
  // CHECK: the FDE, for the start of specimen
  say("%s", name_of((uintptr_t)_Unwind_Find_FDE(image->code + SPECIMEN_SIZE + 8, &bases)));
  // CHECK: 0
}

static void ask_for_bases(const struct visit *visit) {
  _Unwind_GetDataRelBase(visit->context);
  _Unwind_GetTextRelBase(visit->context);
  say("both returned");
  leave();
}

// LSB, libgcc_s: _Unwind_GetDataRelBase and _Unwind_GetTextRelBase can be called.
// x86-64 code uses neither base, so their values are not checked.
TEST(relative_bases) {
  script.on_personality = ask_for_bases;
  run(raise_exception);
  // CHECK: both returned
}

static void resume_or_rethrow(struct frame *frame) {
  if (frame != &inner)
    return;
  script.narrate = true;
  say("returned %s", reason_name(_Unwind_Resume_or_Rethrow(thrown)));
  leave();
}

// LSB, libgcc_s: _Unwind_Resume_or_Rethrow starts a new search for an exception that was caught.
TEST(resume_or_rethrow_rethrows) {
  script.on_landing = resume_or_rethrow;
  inner.role = middle.role = CATCHES;
  run(raise_exception);
  // CHECK: middle: SEARCH_PHASE
  // CHECK: middle: CLEANUP_PHASE HANDLER_FRAME
  // CHECK: middle: landing pad
}

// LSB, libgcc_s: _Unwind_Resume_or_Rethrow goes on with a forced unwind.
TEST(resume_or_rethrow_resumes) {
  script.on_landing = resume_or_rethrow;
  inner.role = CATCHES;
  run(force_unwind);
  // CHECK: stop at middle
  // CHECK: middle: CLEANUP_PHASE FORCE_UNWIND
  // CHECK: stop at outer
}

static _Unwind_Reason_Code say_last_actions(const struct visit *visit) {
  if (!is_end_of_stack(visit))
    return _URC_NO_REASON;
  say("%s", action_names(visit->actions));
  leave();
}

// GNU: The stop function's last call has _UA_END_OF_STACK, which glibc looks for.
TEST(end_of_stack_flag) {
  outer.role = PASSES;
  script.on_stop = say_last_actions;
  run(force_unwind);
  // CHECK: CLEANUP_PHASE FORCE_UNWIND END_OF_STACK
}

static void set_rax_and_rdx(const struct visit *visit) {
  _Unwind_SetGR(visit->context, RAX, 11);
  _Unwind_SetGR(visit->context, RDX, 22);
}

// GNU: SetGR passes rax and rdx, in which compiled landing pads take their arguments.
TEST(arguments_in_rax_and_rdx) {
  script.before_install = set_rax_and_rdx;
  run(raise_exception);
  say("rax = %s, rdx = %s", name_of(outer.at_pad[RAX]), name_of(outer.at_pad[RDX]));
  // CHECK: rax = 11, rdx = 22
}

static void say_callee_saved(const struct visit *visit) {
  for (int i = 0; visit->frame == &middle && i < CALLEE_SAVED_COUNT; i++)
    say("%s", name_of(_Unwind_GetGR(visit->context, callee_saved[i])));
}

// GNU: GetGR gives the callee-saved registers, which collectors and debuggers read in a backtrace.
TEST(get_gr_of_callee_saved) {
  script.on_trace = say_callee_saved;
  run(trace_frames);
  // CHECK: middle's rbx
  // CHECK: middle's rbp
  // CHECK: middle's r12
  // CHECK: middle's r13
  // CHECK: middle's r14
  // CHECK: middle's r15
}
