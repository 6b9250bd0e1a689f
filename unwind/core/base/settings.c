#include "unwind/core/base/settings.h"

#include <sys/auxv.h>

#include "unwind/core/base/message.h"
#include "unwind/core/base/text.h"
#include "unwind/libc/libc.h"

/* Every walk reads it, so it starts a line, as does everything that is written often. */
_Alignas(CACHE_LINE_BYTES) START_UP_DATA _Atomic uint32_t settings = SETTING_WATCH;

_Alignas(CACHE_LINE_BYTES) _Atomic uint64_t stats_counters[UNCOIL_COUNT_CACHE_MISSES + 1];

PUBLIC uint64_t uncoil_count(uncoil_counter counter) {
  return (size_t)counter < COUNT_OF(stats_counters) ? stats_counters[counter] : 0;
}

/* Letter by letter, since a string would be on a page that most programs need never touch. */
ALWAYS_INLINE bool is_ours(const char *variable) {
  return variable[0] == 'U' && variable[1] == 'N' && variable[2] == 'C' && variable[3] == 'O' &&
         variable[4] == 'I' && variable[5] == 'L' && variable[6] == '_';
}

START_UP_CODE bool environment_has_settings(void) {
  for (char **variable = environment(); variable != NULL && *variable != NULL; variable++)
    if (is_ours(*variable))
      return true;
  return false;
}

const char *environment_value(const char *name) {
  if (!environment_has_settings() || getauxval(AT_SECURE) != 0)
    return NULL;
  for (char **variable = environment(); *variable != NULL; variable++) {
    const char *rest = text_after(*variable, name);
    if (rest != NULL && rest[0] == '=')
      return rest[1] == '\0' ? NULL : rest + 1;
  }
  return NULL;
}

__attribute__((weak)) bool hook_copy_is_idle(void) {
  const char *(*volatile bound_by_the_loader)(uncoil_status) = uncoil_status_text;
  return bound_by_the_loader(UNCOIL_OK) != status_text(UNCOIL_OK);
}

void environment_refuse(const char *name, const char *why) {
  enum { LONGEST_SHOWN = 60 }; /* So that the cause is not cut off. */
  const struct phrase value = phrase_of(environment_value(name));
  const bool is_long = value.size > LONGEST_SHOWN;
  if (!hook_copy_is_idle())
    message("ignoring %s=%.*s%s: %s", name, is_long ? LONGEST_SHOWN : (int)value.size, value.text,
            is_long ? "..." : "", why);
}

bool environment_switch(const char *name, bool usual) {
  const struct phrase value = phrase_of(environment_value(name));
  bool is_on = usual;
  if (value.size != 0 && !phrase_to_switch(value, &is_on))
    environment_refuse(name, "expected on or off (or 1, true, yes; 0, false, no)");
  return is_on;
}

static NOINLINE uint32_t read_switches(void) {
  return (environment_switch("UNCOIL_CACHE", true) ? 0U : SETTING_CACHE_OFF) |
         (environment_switch("UNCOIL_STATS", false) ? SETTING_STATS : 0U) |
         (environment_switch("UNCOIL_LOG", false) ? SETTING_LOG : 0U);
}

START_UP_CODE void settings_load(void) {
  if (!setting_is_on(SETTINGS_LOADED) && environment() != NULL)
    settings |= SETTINGS_LOADED | (environment_has_settings() ? read_switches() : 0);
}
