/* What uncoil does when it is loaded and unloaded: with no UNCOIL_ variable set, next to nothing. */
#include "unwind/core/base/message.h"
#include "unwind/core/base/settings.h"
#include "unwind/libc/libc.h"

/* The first priority open to libraries, so that other constructors may report their settings. */
__attribute__((constructor(101))) static void start_up(void) {
  /* Before a dlopen, the program may have done anything with its descriptors. */
  error_stream_note(environment_has_settings() && was_loaded_with_program(address_of(&settings)));
  settings_load();
  settings |= SETTINGS_LOADED; /* Even if the program has cleared its environment. */
  if (setting_is_on(SETTING_STATS | SETTING_LOG) && !hook_copy_is_idle())
    error_stream_keep();
}

/* The same priority runs last, so that throws in other destructors are counted. */
__attribute__((destructor(101))) static void shut_down(void) {
  if (!setting_is_on(SETTING_STATS | SETTING_LOG | SETTING_WATCH))
    return;
  if (setting_is_on(SETTING_STATS) && !hook_copy_is_idle())
    message("%lu throws, %lu frames, %lu cache misses", stats_counters[UNCOIL_COUNT_THROWS],
            stats_counters[UNCOIL_COUNT_FRAMES], stats_counters[UNCOIL_COUNT_CACHE_MISSES]);
  error_stream_release();
}
