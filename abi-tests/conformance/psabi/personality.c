// How a personality is called, and what its landing pad receives.
#include "../harness/image.h"

#include <fpu_control.h>

static void say_arguments(const struct visit *visit) {
  if (visit->frame == &middle)
    say("version %d, class %s, %s object", visit->version, name_of(visit->exception_class),
        visit->object == thrown ? "the" : "another");
}

// psABI 6.2.6: A personality gets version 1, the class and the object.
TEST(personality_arguments) {
  script.on_personality = say_arguments;
  run(raise_exception);
  // CHECK: version 1, class 0x5445535441424921, the object
  // CHECK: version 1, class 0x5445535441424921, the object
}

// psABI 6.2.6: The actions are one phase at a time, with HANDLER_FRAME for the chosen frame alone.
TEST(handler_frame_flag) {
  script.narrate = true;
  middle.role = CATCHES;
  run(raise_exception);
  // CHECK: inner: SEARCH_PHASE
  // CHECK: middle: SEARCH_PHASE
  // CHECK: inner: CLEANUP_PHASE
  // CHECK: middle: CLEANUP_PHASE HANDLER_FRAME
  // CHECK: middle: landing pad
}

static int depth;

static void recurse(void) {
  if (++depth < 3)
    ((void (*)(void))inner.start)();
  else
    raise_exception();
}

static void catch_in_second_activation(const struct visit *visit) {
  if (visit->actions & _UA_SEARCH_PHASE) {
    inner.role = --depth == 1 ? CATCHES : PASSES;
    return;
  }
  say("%s", action_names(visit->actions));
  if (visit->actions & _UA_HANDLER_FRAME)
    leave();
  inner.role = PASSES;
}

// psABI 6.2.6: HANDLER_FRAME marks one activation of a recursive function, not its address.
TEST(handler_frame_in_recursion) {
  depth = 0;
  script.on_personality = catch_in_second_activation;
  run(recurse);
  // CHECK: CLEANUP_PHASE
  // CHECK: CLEANUP_PHASE HANDLER_FRAME
}

// Throws and catches another exception, in a frame that the first one does not use.
static void throw_and_catch_another(void) {
  static _Alignas(16) struct _Unwind_Exception another = {.exception_class = TEST_CLASS};
  struct _Unwind_Exception *first = thrown;
  thrown = &another;
  specimen.role = CATCHES;
  specimen.callee = raise_exception;
  ((void (*)(void))specimen.start)();
  thrown = first;
  say("caught another");
}

static void clean_up_by_nested_call(const struct visit *visit) {
  if (visit->frame == &middle && (visit->actions & _UA_CLEANUP_PHASE)) {
    throw_and_catch_another();
    say("still at %s", name_of(_Unwind_GetIP(visit->context)));
  }
}

// psABI 6.2.6: A personality may clean up by nested calls, which may throw, and its context lasts.
TEST(cleanup_by_nested_call) {
  describe(new_module(), usual_table());
  script.on_personality = clean_up_by_nested_call;
  run(raise_exception);
  say_landing(&outer);
  // CHECK: caught another
  // CHECK: still at the return address in middle
  // CHECK: outer landed intact
}

static void throw_in_cleanup(struct frame *frame) {
  if (frame == &inner)
    throw_and_catch_another();
}

// psABI 6.2.3: Resume continues its own exception, though the cleanup has caught another meanwhile.
TEST(resume_after_nested_throw) {
  describe(new_module(), usual_table());
  script.on_landing = throw_in_cleanup;
  inner.role = CLEANS_UP;
  run(raise_exception);
  say_landing(&outer);
  // CHECK: caught another
  // CHECK: outer landed intact
}

// psABI 6.2.5: With INSTALL_CONTEXT, control goes to the address given to SetIP.
TEST(set_ip) {
  script.narrate = true;
  inner.role = CATCHES;
  run(raise_exception);
  // CHECK: inner: SEARCH_PHASE
  // CHECK: inner: CLEANUP_PHASE{{.*}}
  // CHECK: inner: landing pad
}

// psABI 6.2.6: Every landing pad has its frame's %rsp and callee-saved registers from before the call.
TEST(callee_saved_restored) {
  inner.role = CLEANS_UP;
  run(raise_exception);
  say_landing(&inner);
  say_landing(&outer);
  // CHECK: inner landed intact
  // CHECK: outer landed intact
}

static int argument_register;

static void set_argument(const struct visit *visit) {
  note("in SetGR(%d)", argument_register);
  _Unwind_SetGR(visit->context, argument_register, UINT64_C(0x1122334455667788));
  note("after SetGR(%d)", argument_register);
}

static void pass_in(int number) {
  argument_register = number;
  script.before_install = set_argument;
  run(raise_exception);
  const uint64_t value = outer.at_pad[number];
  say("%s %s", register_name(number),
      value == UINT64_C(0x1122334455667788) ? "arrives" : "does not arrive");
}

// psABI 6.2.5, 6.2.6: SetGR passes an argument to the landing pad in rdi.
TEST(argument_in_rdi) {
  pass_in(RDI);
  // CHECK: rdi arrives
}

// psABI 6.2.5, 6.2.6: SetGR passes an argument to the landing pad in rsi.
TEST(argument_in_rsi) {
  pass_in(RSI);
  // CHECK: rsi arrives
}

// psABI 6.2.5, 6.2.6: SetGR passes an argument to the landing pad in rdx.
TEST(argument_in_rdx) {
  pass_in(RDX);
  // CHECK: rdx arrives
}

// psABI 6.2.5, 6.2.6: SetGR passes an argument to the landing pad in rcx.
TEST(argument_in_rcx) {
  pass_in(RCX);
  // CHECK: rcx arrives
}

// psABI 6.2.5, 6.2.6: Can a personality set a callee-saved register?
// One section allows only four scratch registers; the other restores those "not altered".
READING(argument_in_rbx) {
  pass_in(RBX);
}

enum { MXCSR_CONTROL = 0xffc0, MXCSR_USUAL = 0x1f80, MXCSR_TRUNCATING = 0x7f80, MXCSR_COLUMN = 64 };

// psABI 6.2.6: The control bits of MXCSR and the x87, being callee-saved, survive a throw.
TEST(floating_point_control_kept) {
  fpu_control_t x87 = _FPU_DEFAULT | _FPU_RC_ZERO;
  _FPU_SETCW(x87);
  __builtin_ia32_ldmxcsr(MXCSR_TRUNCATING);
  run(raise_exception);
  _FPU_GETCW(x87);
  say("x87 %#x, MXCSR %#x", x87, __builtin_ia32_stmxcsr() & MXCSR_CONTROL);
  // CHECK: x87 0xf7f, MXCSR 0x7f80
}

static void change_rounding_and_raise(void) {
  __builtin_ia32_ldmxcsr(MXCSR_TRUNCATING);
  raise_exception();
}

// psABI 6.2.6: Is MXCSR restored when a callee changed it and its table has the old value?
// All callee-saved registers are to be restored, but only part of this one is callee-saved.
READING(mxcsr_from_table) {
  load_with_rules(BYTES(TRUE_RULES, DW_CFA_val_expression, MXCSR_COLUMN,
                        BLOCK(DW_OP_const2u, BYTES2(MXCSR_USUAL))));
  run_through(&specimen, change_rounding_and_raise);
  if (outer.has_landed)
    say("%s", (__builtin_ia32_stmxcsr() & MXCSR_CONTROL) == MXCSR_USUAL ? "yes" : "no");
}
