/* What uncoil does when it is loaded and unloaded: with no UNCOIL_ variable set, next to nothing. */
#include "unwind/core/base/error_stream.h"
#include "unwind/core/base/stats.h"

/* At start-up only a few small frames lie between a constructor and the program's arguments. Under
   dlopen there are several jump buffers too, and the program may have done anything with its
   descriptors. */
ALWAYS_INLINE bool program_is_starting(char **arguments) {
  enum { START_UP_FRAMES_BYTES = 768 };
  return address_of(arguments) - address_of(__builtin_frame_address(0)) < START_UP_FRAMES_BYTES;
}

/* The first priority open to libraries, so that other constructors may report their settings. */
__attribute__((constructor(101))) static void start_up(int count, char **arguments) {
  (void)count;
  if (environment_has_settings() && program_is_starting(arguments))
    error_stream_note();
  else
    error_stream_doubt();
  settings_load_and_report();
  if (setting_is_on(SETTING_STATS | SETTING_LOG) && !hook_copy_is_idle())
    error_stream_keep();
}

/* The same priority runs last, so that throws in other destructors are counted. */
__attribute__((destructor(101))) static void shut_down(void) {
  if (!setting_is_on(SETTING_STATS | SETTING_LOG | SETTING_WATCH))
    return;
  if (setting_is_on(SETTING_STATS) && !hook_copy_is_idle())
    stats_print();
  error_stream_release();
}
