/* Stands for unwind/throws/ in a static link that has not taken that part. */
#include "unwind/core/abi/watch.h"
#include "unwind/core/base/message.h"
#include "unwind/core/base/settings.h"

__attribute__((weak)) void hook_watch_throw(enum throw_event event,
                                            const struct exception *exception,
                                            const struct watched_frame *frame) {
  (void)event, (void)exception, (void)frame;
  const bool is_first =
      (atomic_fetch_and(&settings, ~(uint32_t)SETTING_WATCH) & SETTING_WATCH) != 0;
  const struct phrase value = phrase_of(environment_value("UNCOIL_THROWS"));
  bool is_wanted = value.size != 0;
  if (is_first && is_wanted && (!phrase_to_switch(value, &is_wanted) || is_wanted))
    message("cannot record throws: link this program with -Wl,-u,uncoil_keep_throw_traces");
}
