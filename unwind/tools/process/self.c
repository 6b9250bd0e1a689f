/* This process as a source. It reads the loader's list without the loader's lock, which a crashed
   thread may hold; every read is checked instead. */
#include <sys/auxv.h>

#include "unwind/core/base/system.h"
#include "unwind/tools/elf/codecs.h"
#include "unwind/tools/process/procfs.h"

/* Without /proc, the loader's names for the files will do. */
static bool survey_self(uncoil_process *process, struct module_map *map, uncoil_error *error) {
  (void)process;
  (void)error;
  map->program_headers = getauxval(AT_PHDR);
  map->entry = getauxval(AT_ENTRY);
  map->interpreter = getauxval(AT_BASE);
  map->vdso = getauxval(AT_SYSINFO_EHDR);
  map->program_name = getauxval(AT_EXECFN);
  proc_read_mappings("/proc/thread-self", map);
  return true;
}

static bool read_self(void *process, uint64_t address, void *out, size_t size) {
  (void)process;
  return probed_memory.read(probed_memory.data, address, out, size);
}

PUBLIC uncoil_process *uncoil_process_open_self(const uncoil_process_options *options,
                                                uncoil_error *error) {
  static const struct source source = {.read = read_self, .survey = survey_self};
  uncoil_process *process = process_begin(&source, 0, options, error);
  if (process == NULL)
    return NULL;
  process->proc_directory = "/proc/self";
  codecs_load(); /* Now, since a signal handler may not call dlopen. */
  return process_finish(process, true, error);
}
