/* The lines that uncoil inspect begins with: whether throws reach uncoil, and what to do if not. */
#include <stdlib.h>

#include "unwind/tools/cli/arrival.h"
#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/inspect/inspect_command.h"
#include "unwind/tools/cli/run/obstacles.h"

static void print_lines(struct arena *arena, const char *lines) {
  for (const char *line; (line = arena_take_item(arena, &lines, "\n")) != NULL;)
    print_field("", "%s", line);
}

static bool is_whole(const struct arrival *arrival) {
  return arrival->obstacles == NULL && arrival->notes == NULL;
}

static void print_shortfall(struct arena *arena, const struct arrival *arrival, const char *partly,
                            const char *none) {
  print_field("verdict", "%s", arrival->some_arrive ? partly : none);
  print_lines(arena, arrival->obstacles);
  print_lines(arena, arrival->notes);
}

/* The verdict is only as good as the libraries that were read. */
static void print_unread(const struct libraries *libraries, bool is_active) {
  const struct elf *elf = &libraries->at[0].object->elf;
  const char *name;
  for (size_t position = 0;
       position < MAX_LIBRARIES && (name = linkage_next_needed(elf, &position)) != NULL;)
    if (libraries_named(libraries, name) == NULL)
      print_field("", "%s was not read: it is not on the system's library path.", name);
  if (!is_active &&
      (linkage_string(elf, DT_RUNPATH) != NULL || linkage_string(elf, DT_RPATH) != NULL))
    print_field("", "Its run path was not followed, and may lead to other libraries.");
}

/* A library's own unwinder is certain. One that it shares depends on what was loaded before it. */
static void print_active(const struct library *file, const struct arrival *arrival) {
  if (!linkage_is_library(&file->object->elf) ||
      (file->carried == UNWINDER_UNCOIL && !file->offers_unwinder))
    print_field("verdict", "active: its throws reach uncoil");
  else if (file->carried == UNWINDER_UNCOIL && !arrival->is_used)
    print_field("verdict", "this is uncoil: a program uses it by loading it first");
  else
    print_field("verdict", "active, unless the program that loads it has another unwinder already");
}

void print_file_verdict(const struct libraries *libraries) {
  const struct library *file = &libraries->at[0];
  struct arena *arena = &file->object->arena;
  const struct arrival alone = arrival_of_libraries(arena, libraries, false);
  const struct arrival preloaded = arrival_of_libraries(arena, libraries, true);
  const char *refusal = why_loader_ignores_preload(arena, file->object->path);
  const bool is_active = alone.uncoil != NULL && is_whole(&alone);
  if (is_active) {
    print_active(file, &alone);
  } else if (alone.uncoil != NULL) {
    print_shortfall(arena, &alone, "partly active: some throws miss uncoil",
                    "not active: its throws miss uncoil, though it is linked with it");
  } else if (file->offers_unwinder && linkage_is_library(&file->object->elf)) {
    print_field("verdict", "this is another unwinder: 'uncoil run' puts uncoil ahead of it");
  } else if (refusal != NULL) {
    print_field("verdict", "not active, even under 'uncoil run'");
    print_lines(arena, refusal);
  } else if (!is_whole(&preloaded)) {
    print_shortfall(arena, &preloaded, "not active, and only partly under 'uncoil run'",
                    "not active, even under 'uncoil run'");
  } else {
    print_field("verdict", "not linked with uncoil: %s",
                preloaded.is_used ? "its throws reach it under 'uncoil run'"
                                  : "no code that throws was found in it or its libraries");
  }
  print_unread(libraries, is_active);
}

int inspect_process(int pid) {
  struct arena arena = {0};
  struct arrival arrival;
  const char *program;
  uncoil_error error;
  int status = EXIT_FAILURE;
  if (arrival_of_process(&arena, pid, &arrival, &program, &error)) {
    const bool is_active = arrival.uncoil != NULL && is_whole(&arrival);
    if (is_active)
      print_field("verdict", "active: its throws reach uncoil");
    else
      print_shortfall(&arena, &arrival, "partly active: some throws miss uncoil",
                      arrival.uncoil != NULL ? "not active: uncoil is loaded, but throws miss it"
                                             : "not active: uncoil is not loaded");
    print_field("program", "%s", program);
    if (arrival.uncoil != NULL)
      print_field("uncoil", "%s", arrival.uncoil);
    status = is_active ? EXIT_SUCCESS : EXIT_INACTIVE;
  } else {
    complain("process %d: %s", pid, error.message);
  }
  arena_release(&arena);
  return finish_output() ? status : EXIT_FAILURE;
}
