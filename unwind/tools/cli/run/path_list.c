#include "unwind/tools/cli/run/path_list.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/platform.h"

static const struct {
  const char *variable, *separators;
} lists[] = {
    [PRELOAD_LIST] = {"LD_PRELOAD", PRELOAD_SEPARATORS},
    [LIBRARY_PATH_LIST] = {"LD_LIBRARY_PATH", ":;"},
};

static bool set_list(enum path_list list, const char *value) {
  const char *variable = lists[list].variable;
  if ((value != NULL ? setenv(variable, value, 1) : unsetenv(variable)) == 0)
    return true;
  complain("cannot set %s: %s", variable, strerror(errno));
  return false;
}

bool path_list_can_hold(enum path_list list, const char *item) {
  return strpbrk(item, lists[list].separators) == NULL;
}

static bool path_list_has(struct arena *arena, enum path_list list, const char *item) {
  const char *rest = getenv(lists[list].variable);
  for (const char *other; (other = arena_take_item(arena, &rest, lists[list].separators)) != NULL;)
    if (strcmp(other, item) == 0)
      return true;
  return false;
}

bool path_list_remove(struct arena *arena, enum path_list list, const char *item) {
  if (!path_list_has(arena, list, item))
    return true;
  const char *rest = getenv(lists[list].variable), *kept = NULL;
  for (const char *other; (other = arena_take_item(arena, &rest, lists[list].separators)) != NULL;)
    if (strcmp(other, item) != 0)
      kept = kept == NULL ? other : arena_format(arena, "%s:%s", kept, other);
  return set_list(list, kept);
}

bool path_list_add(struct arena *arena, enum path_list list, const char *item) {
  if (!path_list_remove(arena, list, item))
    return false;
  const char *others = getenv(lists[list].variable);
  return set_list(list, others == NULL || others[0] == '\0' ? item
                        : list == PRELOAD_LIST ? arena_format(arena, "%s:%s", others, item)
                                               : arena_format(arena, "%s:%s", item, others));
}
