/* The UNCOIL_* variables, and the counters that one of them turns on. A setuid program ignores them all. */
#pragma once

#include "unwind/core/base/spelling.h"
#include "unwind/include/uncoil.h"

enum setting {
  SETTINGS_LOADED = 1,
  SETTING_CACHE_OFF = 2,
  SETTING_STATS = 4,
  SETTING_LOG = 8,
  SETTING_WATCH = 16, /* On until unwind/throws/ has looked whether it is wanted. */
};

/* Constant after start-up. Threads that race to read the environment all store one value. */
extern HIDDEN _Atomic uint32_t settings;

/* Reads the environment if there is one yet: a first walk may come before any constructor. */
void settings_load(void);

/* For paths that only run after a cache miss has called settings_load(). */
ALWAYS_INLINE bool setting_is_on(uint32_t any_of) {
  return (LOAD_RELAXED(settings) & any_of) != 0;
}

/* The log is written at each miss, and wants every frame. */
ALWAYS_INLINE bool settings_allow_caching(void) {
  const uint32_t relevant = SETTINGS_LOADED | SETTING_CACHE_OFF | SETTING_LOG;
  return (LOAD_RELAXED(settings) & relevant) == SETTINGS_LOADED;
}

/* Relaxed sums, by uncoil_counter. */
extern HIDDEN _Atomic uint64_t stats_counters[UNCOIL_COUNT_CACHE_MISSES + 1];

ALWAYS_INLINE void stats_add(uncoil_counter counter, uint64_t amount) {
  if (UNLIKELY(setting_is_on(SETTING_STATS)))
    atomic_fetch_add_explicit(&stats_counters[counter], amount, memory_order_relaxed);
}

/* Whether any UNCOIL_ variable is set. It touches no page that loading has not. */
bool environment_has_settings(void);

/* Like secure_getenv for an UNCOIL_ name, but null for an empty value, and never a program's own
   replacement. Read the result with phrase_of. */
const char *environment_value(const char *name);

/* An on/off variable. It is `usual` if unset or blank, and after a message if it is neither. */
bool environment_switch(const char *name, bool usual);

/* Says "ignoring NAME=VALUE: " and `why`, unless this copy is idle. */
void environment_refuse(const char *name, const char *why);

/* With the drop-in preloaded into a program that links libuncoil, every call binds to the first
   copy. The second should keep quiet, and so should the command's, which overrides this. */
bool hook_copy_is_idle(void);
