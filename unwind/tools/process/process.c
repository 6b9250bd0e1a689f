/* The handle: its life, its refreshing and its problems. */
#include "unwind/tools/process/process.h"

#include <errno.h>

#include "unwind/core/dwarf/frame.h"
#include "unwind/tools/process/jit_images.h"
#include "unwind/tools/process/module_list.h"
#include "unwind/tools/process/module_object.h"

static const char *copy_option(struct arena *arena, const char *text) {
  return text == NULL ? NULL : arena_format(arena, "%s", text);
}

uncoil_process *process_begin(const struct source *source, size_t state_size,
                              const uncoil_process_options *options, uncoil_error *error) {
  if (options != NULL && options->size < sizeof *options) {
    report_error(error, EINVAL, "the options' size is not set");
    return NULL;
  }
  struct arena arena = {0};
  uncoil_process *process = arena_allocate(&arena, 1, sizeof *process);
  void *state = arena_allocate(&arena, 1, state_size);
  if (process == NULL || state == NULL) {
    arena_release(&arena);
    report_error(error, ENOMEM, "out of memory");
    return NULL;
  }
  if (options != NULL) {
    process->paths.debug_directories = copy_option(&arena, options->debug_directories);
    process->paths.root = process->sysroot = copy_option(&arena, options->sysroot);
    process->executable = copy_option(&arena, options->executable);
  }
  process->arena = arena;
  process->source = source;
  process->state = state;
  return process;
}

/* Files are opened as frames need them, but one that the caller named is judged in any case. */
static void check_executable(uncoil_process *process) {
  for (size_t i = 0; i < process->map.modules.count; i++) {
    struct module_entry *module = process->map.modules.at[i].item;
    if (module->is_program) {
      module_object(process, &process->map, module);
      return;
    }
  }
  arena_add_line(&process->arena, &process->problems,
                 "ignored %s: the program was not found among the modules", process->executable);
}

uncoil_process *process_finish(uncoil_process *process, bool is_ready, uncoil_error *error) {
  if (!is_ready || !uncoil_process_refresh(process, error)) {
    uncoil_process_close(process);
    return NULL;
  }
  const int number = process->sysroot != NULL ? directory_error(process->sysroot) : 0;
  if (number != 0)
    arena_add_line(&process->arena, &process->problems, "cannot search the sysroot %s: %s",
                   process->sysroot, error_text(number));
  check_debug_directories(&process->paths, &process->arena, &process->problems);
  if (process->executable != NULL)
    check_executable(process);
  return process;
}

static void release_map(struct module_map *map) {
  for (size_t i = 0; i < map->modules.count; i++)
    object_close(((struct module_entry *)map->modules.at[i].item)->object);
  jit_images_close(map);
  arena_release(&map->arena);
}

PUBLIC void uncoil_process_close(uncoil_process *process) {
  if (process == NULL)
    return;
  if (process->source->close != NULL)
    process->source->close(process);
  release_map(&process->map);
  arena_release(&process->report);
  arena_release(&process->code_name);
  arena_release(&process->code_records);
  arena_release(&process->arena);
}

/* A library without a build id may have been unloaded, rewritten and loaded at the same place. */
static bool is_same_module(const struct module_entry *old, const struct module_entry *new) {
  if (old->shown.start != new->shown.start || !span_equal(old->build_id, new->build_id) ||
      !span_equal(old->headers.segments, new->headers.segments))
    return false;
  if (old->mapping == NULL || new->mapping == NULL)
    return new->build_id.size != 0 || new->is_program;
  const struct mapping *before = old->mapping->item, *after = new->mapping->item;
  return before->inode == after->inode && (new->build_id.size != 0 || new->is_program);
}

static void keep_objects(const struct module_map *from, struct module_map *to) {
  for (size_t i = 0; i < to->modules.count; i++) {
    struct module_entry *new = to->modules.at[i].item;
    const struct range *found = ranges_find(&from->modules, new->shown.start);
    struct module_entry *old = found != NULL ? found->item : NULL;
    if (old == NULL || old->object == NULL || new->was_opened || !is_same_module(old, new))
      continue;
    new->was_opened = true;
    new->object = old->object;
    old->object = NULL;
    if (old->problems != NULL)
      new->problems = arena_format(&to->arena, "%s", old->problems);
    if (new->mapping == NULL)
      new->shown.path = arena_format(&to->arena, "%s", old->shown.path);
  }
}

PUBLIC bool uncoil_process_refresh(uncoil_process *process, uncoil_error *error) {
  const int saved_errno = errno;
  struct module_map map = {0};
  const bool is_read = process->source->survey(process, &map, error) &&
                       ((ranges_sort(&map.mappings) && map_find_modules(process, &map)) ||
                        report_error(error, ENOMEM, "out of memory"));
  if (is_read) {
    keep_objects(&process->map, &map);
    release_map(&process->map);
    process->map = map;
  } else {
    release_map(&map);
  }
  errno = saved_errno;
  return is_read;
}

PUBLIC const uncoil_module *uncoil_process_module(const uncoil_process *process, size_t index) {
  if (index >= process->map.modules.count)
    return NULL;
  return &((const struct module_entry *)process->map.modules.at[index].item)->shown;
}

bool thread_set_registers(uncoil_thread *thread, const struct register_sets *sets) {
  if (!read_thread_registers(sets, thread))
    return false;
  uncoil_registers *registers = &thread->registers;
  /* io_uring's threads belong to a process, but never run its code. */
  thread->is_in_kernel = registers->value[UNCOIL_PC] == 0 && registers->value[UNCOIL_SP] == 0;
  if (thread->is_in_kernel) {
    thread->problem = "the thread runs only in the kernel";
    *registers = (uncoil_registers){0};
  } else {
    registers->known = ALL_REGISTERS;
    registers->interrupted = 1;
  }
  return true;
}

PUBLIC const uncoil_thread *uncoil_process_thread(const uncoil_process *process, size_t index) {
  return index < process->thread_count ? &process->threads[index] : NULL;
}

static void report_lines(struct arena *arena, const char **report, const char *subject,
                         const char *lines) {
  for (const char *line; (line = arena_take_item(arena, &lines, "\n")) != NULL;)
    arena_add_line(arena, report, "%s%s%s", subject, subject[0] != '\0' ? ": " : "", line);
}

PUBLIC const char *uncoil_process_problems(uncoil_process *process) {
  struct arena *arena = &process->report;
  arena_release(arena);
  const char *report = NULL;
  report_lines(arena, &report, "", process->problems);
  report_lines(arena, &report, "", process->map.problems);
  for (size_t i = 0; i < process->map.modules.count; i++) {
    const struct module_entry *module = process->map.modules.at[i].item;
    report_lines(arena, &report, module->shown.path, module->problems);
    if (module->object != NULL)
      report_lines(arena, &report, module->shown.path, module->object->problems);
  }
  return report;
}
