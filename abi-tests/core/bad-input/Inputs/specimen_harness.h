/* Each case damages the tables or stack of one frame, the specimen, in a process of its own. It then
   raises, unwinds by force and takes backtraces through that frame, cold and warm.

     catcher -> specimen -> a frame with a destructor -> the calls to the unwinder */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "uncoil/status.h"

#ifdef __cplusplus
extern "C" {
#endif

struct outcome {
  enum { IS_CAUGHT, IS_FATAL, RUNS_OUT } raise; /* The last two are FATAL_* and END_OF_STACK. */
  uncoil_status cause;                          /* Why a cursor stops. */
  int fewest_beyond, most_beyond;               /* Frames in a backtrace after the specimen's. */
};

enum { WHOLE_STACK = -1 };
#define CAUGHT ((struct outcome){IS_CAUGHT, UNCOIL_END_OF_STACK, WHOLE_STACK, WHOLE_STACK})
/* A throw cannot pass the specimen, but a backtrace can. */
#define ONLY_THROWS_FAIL ((struct outcome){IS_FATAL, UNCOIL_END_OF_STACK, WHOLE_STACK, WHOLE_STACK})
#define FATAL_AFTER(fewest, most, cause) ((struct outcome){IS_FATAL, UNCOIL_##cause, fewest, most})
#define FATAL(cause) FATAL_AFTER(0, 0, cause)
#define ENDS_AFTER(frames, cause) ((struct outcome){RUNS_OUT, UNCOIL_##cause, frames, frames})
#define ENDS(cause) ENDS_AFTER(0, cause)

/* A case: the outcome, and the statements that do the damage. */
#define EXPECT(outcome, ...)                                                                       \
  do {                                                                                             \
    if (enter_case(__LINE__)) {                                                                    \
      __VA_ARGS__;                                                                                 \
      finish_case(outcome);                                                                        \
    }                                                                                              \
  } while (0)

/* Each test defines this. */
void cases(void);

extern struct specimen {
  void (*function)(void (*callee)(void), uint64_t rbp);
  uint64_t start, return_address, landing_pad;
  uint64_t rbp; /* What it has in %rbp during its call. */
} specimen;

extern bool is_registered; /* The tables go to __register_frame, and the library has none. */

/* Forks. True in the child; the parent waits for it. */
bool enter_case(int line);
__attribute__((noreturn)) void finish_case(struct outcome expected);

/* In specimen_tables.c. */
void load_specimen(const char *library);
void install_tables(void);

#ifdef __cplusplus
}
#endif
