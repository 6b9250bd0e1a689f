// Turns values into words that are the same in every run.
#include "harness.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

// The result lasts long enough to be an argument of say().
__attribute__((format(printf, 1, 2))) static const char *text(const char *format, ...) {
  static char buffers[8][100];
  static size_t next;
  char *buffer = buffers[next++ % 8];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(buffer, sizeof buffers[0], format, arguments);
  va_end(arguments);
  return buffer;
}

const char *register_name(int number) {
  static const char *const names[] = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8",
                                      "r9",  "r10", "r11", "r12", "r13", "r14", "r15", "rip"};
  return names[number];
}

const char *reason_name(_Unwind_Reason_Code reason) {
  static const char *const names[] = {"NO_REASON",          "FOREIGN_EXCEPTION_CAUGHT",
                                      "FATAL_PHASE2_ERROR", "FATAL_PHASE1_ERROR",
                                      "NORMAL_STOP",        "END_OF_STACK",
                                      "HANDLER_FOUND",      "INSTALL_CONTEXT",
                                      "CONTINUE_UNWIND"};
  return (unsigned)reason <= _URC_CONTINUE_UNWIND ? names[reason] : text("%d", (int)reason);
}

const char *action_names(_Unwind_Action actions) {
  const char *names = text("%s%s%s%s%s%s", actions & _UA_SEARCH_PHASE ? " SEARCH_PHASE" : "",
                           actions & _UA_CLEANUP_PHASE ? " CLEANUP_PHASE" : "",
                           actions & _UA_HANDLER_FRAME ? " HANDLER_FRAME" : "",
                           actions & _UA_FORCE_UNWIND ? " FORCE_UNWIND" : "",
                           actions & _UA_END_OF_STACK ? " END_OF_STACK" : "",
                           actions & ~31 ? " and unknown flags" : "");
  return actions == 0 ? "no flags" : names + 1;
}

static const char *name_in_frame(const struct frame *frame, uint64_t value) {
  if (value == frame->sp)
    return text("%%rsp in %s", frame->name);
  if (value == frame->start)
    return text("the start of %s", frame->name);
  if (value == frame->site)
    return text("the %s in %s", frame == &interrupted ? "trap" : "return address", frame->name);
  if (value == frame->pad)
    return text("the landing pad of %s", frame->name);
  if (value == frame->lsda)
    return text("the LSDA of %s", frame->name);
  if (value - mark(frame, 0) <= R15)
    return text("%s's %s", frame->name, register_name((int)(value - mark(frame, 0))));
  return NULL;
}

static bool is_near(uint64_t value, uint64_t truth, uint64_t distance) {
  return value - truth + distance <= 2 * distance;
}

const char *name_of(uint64_t value) {
  if (value == 0 || (is_near(value, 0, UINT64_C(1) << 32) && value != specimen.lsda))
    return text("%" PRId64, (int64_t)value);
  const char *name = NULL;
  for (size_t i = 0; i < FRAME_COUNT && name == NULL; i++)
    name = name_in_frame(all_frames[i], value);
  if (name != NULL)
    return name;
  if (value == outer.cfa)
    return "%rsp in outer's caller";

  for (size_t i = 0; i < FRAME_COUNT; i++) {
    const struct frame *frame = all_frames[i];
    const uint64_t truth = is_near(value, frame->sp, 32) ? frame->sp : frame->site;
    if (is_near(value, truth, 32))
      return text("%s %+" PRId64, name_in_frame(frame, truth), (int64_t)(value - truth));
  }
  const bool is_address = value >> 46 == 1;
  return is_address ? "some other address" : text("%#" PRIx64, value);
}
