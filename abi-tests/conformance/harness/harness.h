// What every test uses: a stack of assembly frames that record their own registers, a personality
// that does as the test says, and a transcript for FileCheck.
#ifndef CONFORMANCE_HARNESS_H
#define CONFORMANCE_HARNESS_H

#include "abi.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// A requirement. Its body runs twice in a process of its own and must say the same both times, so
// that an unwinder is judged with its caches cold and warm.
#define TEST(name)                                                                                 \
  static void name(void);                                                                          \
  __attribute__((constructor)) static void add_##name(void) {                                      \
    add_test(#name, name);                                                                         \
  }                                                                                                \
  static void name(void)

// A question that the text leaves open. What the body says is reported, and never scored.
#define READING(name) TEST(name)

void add_test(const char *name, void (*body)(void));

// Adds a line to the transcript.
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);
// Leaves a remark that FileCheck does not see. The last one is quoted if the process dies.
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);
// Ends the test if the machine, and not the unwinder, has let it down.
void need(bool condition, const char *what);

// Names for transcripts. A value is named after the recorded truth that it equals, such as
// "%rsp in outer" or "middle's rbx".
const char *name_of(uint64_t value);
const char *reason_name(_Unwind_Reason_Code reason);
const char *action_names(_Unwind_Action actions);
const char *register_name(int number);

enum role {
  PASSES,    // Has a personality, and nothing to do.
  CLEANS_UP, // Has a landing pad that ends in _Unwind_Resume.
  CATCHES    // Has a handler, and returns normally from it.
};

// An assembly function (frames.S). Before its call it puts mark(frame, register) in each
// callee-saved register.
struct frame {
  uint64_t sp, cfa; // %rsp at its own call, and at the call to it.
  void (*callee)(void);
  uint64_t at_pad[16]; // The registers on arrival at its landing pad.

  const char *name;
  uint64_t number;
  uint64_t start, site, pad, lsda; // `site` follows the call, or is the instruction that traps.
  enum role role;
  _Unwind_Reason_Code search_answer, cleanup_answer; // If set, these overrule the role.
  bool has_landed;
};

// run() calls outer, which calls middle, which calls inner. At first only outer catches.
extern struct frame outer, middle, inner;
// Frames that run_through() can put below inner.
extern struct frame interrupted; // Traps, so that its callee runs in a signal handler.
extern struct frame at_new_row;  // Traps likewise, just where its rules change.
extern struct frame pusher;      // Pushes 32 bytes of arguments, with DW_CFA_GNU_args_size.
extern struct frame specimen;    // Has the tables that the test writes: see image.h.

enum { CALLEE_SAVED_COUNT = 6 };
extern const int callee_saved[CALLEE_SAVED_COUNT];
uint64_t mark(const struct frame *frame, int number);
// The frame whose site is `address`, or null.
struct frame *frame_at(uint64_t address);
// Whether `frame` landed with its own %rsp and callee-saved registers.
bool landed_intact(const struct frame *frame);
// Says "NAME landed intact", or what is wrong.
void say_landing(const struct frame *frame);

// One call of a personality, stop or trace function.
struct visit {
  struct frame *frame; // Null in a stop or trace function, for a frame that is not the harness's.
  int version;
  _Unwind_Action actions;
  uint64_t exception_class;
  struct _Unwind_Exception *object;
  struct _Unwind_Context *context;
  void *parameter;
  void *caller; // An address in the unwinder.
};

// What a test may set before run(). All is zero at first.
struct script {
  bool narrate; // Say each personality call, stop call and landing.
  void (*on_personality)(const struct visit *visit);
  void (*before_install)(const struct visit *visit);
  void (*on_landing)(struct frame *frame);
  _Unwind_Reason_Code (*on_stop)(const struct visit *visit); // By default, leave() at outer.
  void (*on_trace)(const struct visit *visit);
};
extern struct script script;

// The object that is thrown. Its cleanup function says "cleanup: REASON".
extern struct _Unwind_Exception *thrown;
#define TEST_CLASS UINT64_C(0x5445535441424921) // "TESTABI!"

void run(void (*action)(void));
void run_through(struct frame *frame, void (*action)(void));
// Returns from run() with longjmp.
__attribute__((noreturn)) void leave(void);

// Actions. If the unwinder returns, the first two say "returned REASON" and leave().
void raise_exception(void);
void force_unwind(void);
// Calls script.on_trace for each of the harness's frames, or else says its name; then leave()s.
void trace_frames(void);

// Whether a stop function's call shows any sign of being the one after the last frame.
bool is_end_of_stack(const struct visit *visit);
// Whether the unwinder lacks this function, so that a stand-in was linked (missing.S).
bool is_missing(void (*function)(void));

// For the harness's own files.
void reset_frames(void);
enum { FRAME_COUNT = 7 };
extern struct frame *const all_frames[FRAME_COUNT];
extern int round_number;

#ifdef __cplusplus
}
#endif

#endif
