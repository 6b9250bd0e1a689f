/* The UNCOIL_* variables. A setuid program ignores them all. */
#pragma once

#include "unwind/core/base/spelling.h"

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

/* The same for start-up, with a line for each value that makes no sense. */
void settings_load_and_report(void);

/* For paths that only run after a cache miss has called settings_load(). */
ALWAYS_INLINE bool setting_is_on(uint32_t any_of) {
  return (LOAD_RELAXED(settings) & any_of) != 0;
}

/* The log is written at each miss, and wants every frame. */
ALWAYS_INLINE bool settings_allow_caching(void) {
  const uint32_t relevant = SETTINGS_LOADED | SETTING_CACHE_OFF | SETTING_LOG;
  return (LOAD_RELAXED(settings) & relevant) == SETTINGS_LOADED;
}

/* Whether libc has set the environment up; in a program's first moments it has not. */
bool environment_is_ready(void);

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
