/* The true stack, known from the instructions that made it and not from any table. */
#include <stdio.h>
#include <uncoil.h>
#include <unwind.h>

#include "require.h"
#include "single-step.h"

enum { DEEPEST = 128, SAVED_COUNT = 6, HANDLER_FRAMES = 8 };

struct frame {
  uint64_t address, sp;
  uint64_t saved[SAVED_COUNT];
  bool interrupted;
};

struct trace {
  void *addresses[DEEPEST + HANDLER_FRAMES];
  int count;
};

/* The callers of the running function, outermost first. */
static struct frame callers[DEEPEST];
static int depth;
static uint64_t promised_pad;
long call_model_landings;

static struct frame frame_of_context(const ucontext_t *context) {
  const uint64_t *r = (const uint64_t *)context->uc_mcontext.gregs;
  return (struct frame){r[REG_RIP],
                        r[REG_RSP],
                        {r[REG_RBX], r[REG_RBP], r[REG_R12], r[REG_R13], r[REG_R14], r[REG_R15]},
                        true};
}

static struct frame frame_of_cursor(const uncoil_cursor *cursor) {
  const uncoil_registers *registers = uncoil_cursor_registers(cursor);
  const uint64_t *r = registers->value;
  return (struct frame){
      uncoil_cursor_address(cursor),
      uncoil_cursor_sp(cursor),
      {r[UNCOIL_RBX], r[UNCOIL_RBP], r[UNCOIL_R12], r[UNCOIL_R13], r[UNCOIL_R14], r[UNCOIL_R15]},
      registers->interrupted != 0};
}

static bool same_saved_registers(const struct frame *a, const struct frame *b) {
  return memcmp(a->saved, b->saved, sizeof a->saved) == 0;
}

/* Innermost first. */
static int walk(const ucontext_t *context, struct frame *frames, uncoil_status *end) {
  uncoil_cursor cursor;
  int count = 0;
  for (*end = uncoil_cursor_init_signal(&cursor, context); *end == UNCOIL_OK;
       *end = uncoil_cursor_step(&cursor)) {
    REQUIRE(count < DEEPEST && uncoil_cursor_found_by(&cursor) != UNCOIL_FOUND_BY_FRAME_POINTER);
    frames[count++] = frame_of_cursor(&cursor);
  }
  return count;
}

static void print_frame(const char *title, const struct frame *frame) {
  dprintf(STDERR_FILENO, "%s %lx sp %lx:", title, frame->address, frame->sp);
  for (int i = 0; i < SAVED_COUNT; i++)
    dprintf(STDERR_FILENO, " %lx", frame->saved[i]);
  dprintf(STDERR_FILENO, "\n");
}

static void report(const ucontext_t *context) {
  struct frame frames[DEEPEST];
  uncoil_status end;
  for (int i = 0, count = walk(context, frames, &end); i < count; i++)
    print_frame("found", &frames[i]);
  dprintf(STDERR_FILENO, "ended by: %s\n", uncoil_status_text(end));
  for (int i = depth - 1; i >= 0; i--)
    print_frame("model", &callers[i]);
}

#define EXPECT(condition) ((condition) ? (void)0 : (report(context), REQUIRE(condition)))

static void push(struct frame frame) {
  REQUIRE(depth < DEEPEST);
  callers[depth++] = frame;
}

static int depth_above(uint64_t sp) {
  int above = depth;
  while (above > 0 && callers[above - 1].sp <= sp)
    above--;
  return above;
}

static void follow(const ucontext_t *context, enum step_event event) {
  struct frame now = frame_of_context(context);
  const uint64_t *top = (const uint64_t *)now.sp;
  if (event == STEP_INTO_HANDLER)
    push(frame_of_context((const ucontext_t *)(top + 1)));
  if (event == STEP_CALL || event == STEP_INTO_HANDLER) {
    now.address = *top;
    now.sp += sizeof *top;
    now.interrupted = false;
    push(now);
  } else if (depth_above(now.sp) != depth) {
    EXPECT(same_saved_registers(&now, &callers[depth_above(now.sp)]));
    depth = depth_above(now.sp);
  }
}

static _Unwind_Reason_Code collect(struct _Unwind_Context *frame, void *data) {
  struct trace *trace = data;
  if (_Unwind_GetIP(frame) != 0)
    trace->addresses[trace->count++] = (void *)_Unwind_GetIP(frame);
  return trace->count < DEEPEST + HANDLER_FRAMES ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

static bool ends_with(const struct trace *trace, const struct frame *frames, int count) {
  for (int i = 0; i < count; i++)
    if (trace->count < count ||
        (uint64_t)trace->addresses[trace->count - count + i] != frames[i].address)
      return false;
  return true;
}

static void check_other_forms(const ucontext_t *context, const struct frame *frames, int count) {
  struct trace trace = {.count = 0};
  EXPECT(_Unwind_Backtrace(collect, &trace) == _URC_END_OF_STACK);
  EXPECT(ends_with(&trace, frames, count));
  trace.count = uncoil_backtrace(trace.addresses, DEEPEST + HANDLER_FRAMES);
  EXPECT(ends_with(&trace, frames, count));
  trace.count = uncoil_backtrace_from(context, trace.addresses, DEEPEST);
  EXPECT(trace.count == count && ends_with(&trace, frames, count));
}

/* On its way to a landing pad, the unwinder gives the pad as its caller. It must then go there. */
static bool check_landing(const ucontext_t *context, const struct frame *found) {
  const bool is_landing = found[1].interrupted && found[1].address != callers[depth - 1].address;
  if (promised_pad != 0) {
    EXPECT(found[is_landing].address == promised_pad);
    call_model_landings += !is_landing;
  }
  promised_pad = is_landing ? found[1].address : 0;
  if (is_landing) {
    const int above = depth_above(found[1].sp);
    EXPECT(same_saved_registers(&found[1], above < depth ? &callers[above] : &found[0]));
  }
  return is_landing;
}

void check_against_call_model(ucontext_t *context, enum step_event event) {
  struct frame found[DEEPEST];
  uncoil_status end;
  const int count = walk(context, found, &end);
  EXPECT(end == UNCOIL_END_OF_STACK && count > 1);
  if (event == STEP_FIRST)
    for (depth = 0; depth < count - 1;)
      push(found[count - 1 - depth]);
  follow(context, event);

  const bool is_landing = check_landing(context, found);
  const int expected = is_landing ? depth_above(found[1].sp) : depth;
  EXPECT(count == 1 + is_landing + expected);
  for (int i = 0; i < expected; i++) {
    const struct frame *frame = &found[count - 1 - i];
    EXPECT(frame->address == callers[i].address && frame->sp == callers[i].sp);
    EXPECT(frame->interrupted == callers[i].interrupted);
    EXPECT(same_saved_registers(frame, &callers[i]));
  }
  check_other_forms(context, found, count);
}
