#include "unwind/core/base/settings.h"

#include <sys/auxv.h>
#include <unistd.h>

#include "unwind/core/base/message.h"
#include "unwind/core/base/status_text.h"
#include "unwind/core/base/text.h"

/* Every walk reads it, so it starts a line, as does everything that is written often. */
_Alignas(CACHE_LINE_BYTES) START_UP_DATA _Atomic uint32_t settings;

START_UP_CODE bool environment_is_ready(void) {
  return __environ != NULL;
}

const char *environment_value(const char *name) {
  for (char **entry = __environ; entry != NULL && *entry != NULL; entry++) {
    /* `name` is on a page that most programs need never touch. */
    if ((*entry)[0] != 'U' || (*entry)[1] != 'N' || (*entry)[2] != 'C')
      continue;
    const char *rest = text_after(*entry, name);
    if (rest != NULL && rest[0] == '=')
      return rest[1] == '\0' || getauxval(AT_SECURE) != 0 ? NULL : rest + 1;
  }
  return NULL;
}

__attribute__((weak)) bool this_copy_is_idle(void) {
  const char *(*volatile bound_by_the_loader)(uncoil_status) = uncoil_status_text;
  return bound_by_the_loader(UNCOIL_OK) != status_text(UNCOIL_OK);
}

static const struct {
  char name[13], normal[3], changed[4];
  uint32_t setting;
} switches[] = {
    {"UNCOIL_CACHE", "on", "off", SETTING_CACHE_OFF},
    {"UNCOIL_STATS", "0", "1", SETTING_STATS},
    {"UNCOIL_LOG", "0", "1", SETTING_LOG},
};

static void read_switches(bool complain) {
  uint32_t found = SETTINGS_LOADED;
  for (size_t i = 0; i < COUNT_OF(switches); i++) {
    const char *value = environment_value(switches[i].name);
    if (value == NULL || text_equal(value, switches[i].normal))
      continue;
    if (text_equal(value, switches[i].changed))
      found |= switches[i].setting;
    else if (complain && !this_copy_is_idle())
      message("ignoring %s=%s: expected %s or %s", switches[i].name, value, switches[i].normal,
              switches[i].changed);
  }
  atomic_fetch_or_explicit(&settings, found, memory_order_relaxed);
}

void settings_load(void) {
  if (!setting_is_on(SETTINGS_LOADED) && environment_is_ready())
    read_switches(false);
}

__attribute__((constructor)) static void load_at_start(void) {
  read_switches(true);
}
