/* Source lines for a process's addresses. They have a handle of their own because libdw calls
   malloc and free, which a process's handle must not do when it is refreshed. */
#include <errno.h>
#include <stdlib.h>

#include "unwind/tools/lines/debug_info.h"
#include "unwind/tools/process/module_object.h"
#include "unwind/tools/process/outermost.h"

struct uncoil_lines {
  uncoil_process *process;
  struct line_reader reader;
};

PUBLIC uncoil_lines *uncoil_lines_open(uncoil_process *process, uncoil_error *error) {
  const char *missing = libdw_load();
  if (missing != NULL) {
    report_error(error, ENOPKG, "%s", missing);
    return NULL;
  }
  uncoil_lines *lines = calloc(1, sizeof *lines);
  if (lines == NULL)
    report_error(error, ENOMEM, "out of memory");
  else
    lines->process = process;
  return lines;
}

PUBLIC void uncoil_lines_close(uncoil_lines *lines) {
  if (lines != NULL)
    line_reader_close(&lines->reader);
  free(lines);
}

PUBLIC const uncoil_source_place *uncoil_lines_find(uncoil_lines *lines, uint64_t address,
                                                    bool is_return_address) {
  uncoil_process *process = lines->process;
  if (is_return_address && !is_fiber_start(process, address))
    address--;
  struct module_entry *module = map_module_at(&process->map, address);
  struct object *object = module != NULL ? module_object(process, &process->map, module) : NULL;
  if (object == NULL)
    return NULL;
  struct arena scratch = {0};
  const char *paths[MAX_MODULE_PATHS];
  const size_t count = module_paths(process, module, &scratch, paths);
  const uncoil_source_place *place =
      line_reader_find(&lines->reader, object, paths, count, address - module->shown.load_bias);
  arena_release(&scratch);
  return place;
}
