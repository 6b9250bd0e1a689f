/* The lines of a report by `uncoil inspect`, and the names in them. */
#include <stdarg.h>
#include <stdlib.h>

#include "unwind/include/uncoil/inspect.h"
#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/inspect/inspect_command.h"

void print_field(const char *label, const char *format, ...) {
  printf("%-13s", label);
  va_list arguments;
  va_start(arguments, format);
  print_list_safely(stdout, format, arguments);
  va_end(arguments);
  putchar('\n');
}

const char *display_name(struct object *object, const char *name) {
  char *demangled = uncoil_demangle(name);
  if (demangled != NULL)
    name = arena_format(&object->arena, "%s", demangled);
  free(demangled);
  return name;
}

const char *personality_text(struct object *object, struct referent personality) {
  if (personality.address == 0)
    return personality.name == NULL ? "a pointer that is set at run time"
                                    : arena_format(&object->arena, "%s, imported",
                                                   display_name(object, personality.name));
  return arena_format(&object->arena, "%s at 0x%lx",
                      personality.name != NULL ? display_name(object, personality.name)
                                               : "an unnamed function",
                      personality.address);
}
