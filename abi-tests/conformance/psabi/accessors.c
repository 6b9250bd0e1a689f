// What the accessors say about a frame.
#include "../harness/image.h"

static uint64_t (*accessor)(struct _Unwind_Context *context);
static const struct frame *subject;

static void say_value(const struct visit *visit) {
  if (visit->frame == subject)
    say("%s", name_of(accessor(visit->context)));
}

// Says what `function` gives for `frame` in each call of its personality.
static void ask(uint64_t (*function)(struct _Unwind_Context *), const struct frame *frame) {
  accessor = function;
  subject = frame;
  script.on_personality = say_value;
}

// psABI 6.2.5: GetIP is the address after the call.
TEST(ip_follows_call) {
  ask(_Unwind_GetIP, &middle);
  run(raise_exception);
  // CHECK: the return address in middle
  // CHECK: the return address in middle
}

// psABI 6.2.5: After a call that ends its function, GetIP lies outside it and the frame is still found.
TEST(ip_may_lie_outside) {
  struct image *image = new_module();
  struct table table = usual_table();
  table.end = SPECIMEN_RETURN;
  describe(image, table);
  table.begin = SPECIMEN_RETURN; // The next function, which is not on the stack.
  table.end = SPECIMEN_SIZE;
  table.rules = BYTES(TRUE_RULES, FALSE_RBX_RULE);
  describe(image, table);
  ask(_Unwind_GetIP, &specimen);
  throw_through_specimen();
  // CHECK: the return address in specimen
  // CHECK: the return address in specimen
  // CHECK: inner landed intact
}

static void say_ip_info(const struct visit *visit) {
  if (visit->frame != subject)
    return;
  int is_exact = -1;
  const uint64_t address = _Unwind_GetIPInfo(visit->context, &is_exact);
  say("%s, flag %s", name_of(address), is_exact == -1 ? "not written" : is_exact ? "set" : "clear");
  leave();
}

// psABI 6.2.5: GetIPInfo gives the same address, and clears its flag for a call.
TEST(ip_info_at_call) {
  subject = &middle;
  script.on_personality = say_ip_info;
  run(raise_exception);
  // CHECK: the return address in middle, flag clear
}

// psABI 6.2.5: GetIPInfo sets its flag for a frame that a signal interrupted, and for that one only.
TEST(ip_info_at_signal) {
  script.on_personality = say_ip_info;
  subject = &interrupted;
  run_through(&interrupted, raise_exception);
  // CHECK: the trap in interrupted, flag set
  subject = &inner;
  run_through(&interrupted, raise_exception);
  // CHECK: the return address in inner, flag clear
}

// psABI 6.2.5: GetLanguageSpecificData is the frame's LSDA.
TEST(lsda) {
  ask(_Unwind_GetLanguageSpecificData, &middle);
  run(raise_exception);
  // CHECK: the LSDA of middle
  // CHECK: the LSDA of middle
}

// psABI 6.2.5: GetRegionStart is the start of the frame's function.
TEST(region_start) {
  ask(_Unwind_GetRegionStart, &middle);
  run(raise_exception);
  // CHECK: the start of middle
  // CHECK: the start of middle
}

// psABI 6.2.5: In a function of several fragments, GetRegionStart is that of the one with the call.
TEST(region_start_of_fragment) {
  struct image *image = new_module();
  struct table table = usual_table();
  table.end = SPECIMEN_CALL;
  describe(image, table);
  table.begin = SPECIMEN_CALL;
  table.end = SPECIMEN_SIZE;
  describe(image, table);
  ask(_Unwind_GetRegionStart, &specimen);
  run_through(&specimen, raise_exception);
  // CHECK: the return address in specimen -6
  // CHECK: the return address in specimen -6
}

// psABI 6.2.5: In a personality, GetCFA is %rsp at the call site in the previous frame.
// The previous frame is the caller, as in DWARF's definition of the CFA, which the text names. Some
// hold libgcc's value, %rsp in the frame itself, to be the reference; that is the callee's CFA.
TEST(cfa_in_personality) {
  ask(_Unwind_GetCFA, &middle);
  run(raise_exception);
  // CHECK: %rsp in outer
  // CHECK: %rsp in outer
}

static _Unwind_Reason_Code say_value_in_stop(const struct visit *visit) {
  say_value(visit);
  if (visit->frame == subject)
    leave();
  return _URC_NO_REASON;
}

// psABI 6.2.5: In a stop function, GetCFA is %rsp at the call site in the previous frame.
TEST(cfa_in_stop_function) {
  ask(_Unwind_GetCFA, &middle);
  script.on_stop = say_value_in_stop;
  run(force_unwind);
  // CHECK: %rsp in outer
}

// psABI 6.2.5: What is GetCFA in a backtrace, for a frame `middle` that `outer` called?
// The text speaks only of personalities and stop functions.
READING(cfa_in_backtrace) {
  ask(_Unwind_GetCFA, &middle);
  script.on_trace = say_value;
  run(trace_frames);
}

static void read_every_register(const struct visit *visit) {
  for (int number = RAX; visit->frame == &middle && number <= R15; number++) {
    note("in GetGR(%d)", number);
    _Unwind_GetGR(visit->context, number);
  }
}

// psABI 6.2.5: Does a throw survive GetGR of each general register?
// The text guarantees no register's value here, so a program has no reason to ask for them all.
READING(get_gr_returns) {
  script.on_personality = read_every_register;
  run(raise_exception);
  say_landing(&outer);
}

static uint64_t get_rsp(struct _Unwind_Context *context) {
  return _Unwind_GetGR(context, RSP);
}

// psABI 6.2.5: What is GetGR(7) for a frame `middle`?
READING(get_gr_of_rsp) {
  ask(get_rsp, &middle);
  script.on_stop = say_value_in_stop;
  run(force_unwind);
}

static uint64_t get_return_column(struct _Unwind_Context *context) {
  return _Unwind_GetGR(context, RETURN_ADDRESS);
}

// psABI 6.2.5: What is GetGR(16) for a frame `middle` that `outer` called?
// Column 16 is "the return address": into the frame, or out of it.
READING(get_gr_of_return_address) {
  ask(get_return_column, &middle);
  script.on_stop = say_value_in_stop;
  run(force_unwind);
}
