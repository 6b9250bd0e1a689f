/* Another process as a source. */
#include <errno.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#include "unwind/tools/process/procfs.h"
#include "unwind/tools/process/tracer.h"

enum { CACHED_PAGES = 31, DIRECTORY_BYTES = 32 };

struct live {
  int pid;
  /* The thread through which memory and files are reached. The main one has none once it exits. */
  int thread;
  char directory[DIRECTORY_BYTES], root[DIRECTORY_BYTES];
  struct tracer tracer;
  /* Used only while the process is stopped, and emptied at each stop. 0 marks a free slot. */
  uint64_t page_end[CACHED_PAGES];
  uint8_t page[CACHED_PAGES][PAGE_BYTES];
};

static bool read_remote(const struct live *live, uint64_t address, void *out, size_t size) {
  const struct iovec here = {out, size}, there = {pointer_at(address), size};
  return process_vm_readv(live->thread, &here, 1, &there, 1, 0) == (ssize_t)size;
}

static bool read_live(void *data, uint64_t address, void *out, size_t size) {
  struct live *live = ((const uncoil_process *)data)->state;
  const uint64_t page = page_start(address), end = page + PAGE_BYTES;
  if (!live->tracer.is_holding || end == 0 || size > end - address)
    return read_remote(live, address, out, size);
  const size_t slot = page / PAGE_BYTES % CACHED_PAGES;
  if (live->page_end[slot] != end) {
    live->page_end[slot] = read_remote(live, page, live->page[slot], PAGE_BYTES) ? end : 0;
    if (live->page_end[slot] == 0)
      return false;
  }
  memcpy(out, live->page[slot] + (address - page), size);
  return true;
}

static bool report_failure(uncoil_error *error, int number) {
  if (number == EACCES || number == EPERM)
    return report_no_permission(error);
  if (number == ENOENT || number == ESRCH)
    return report_error(error, ESRCH, "no such process");
  return report_error(error, number, "cannot read it: %s", error_text(number));
}

/* Gives the auxiliary vector, which is empty for a thread that has no memory. */
static struct span use_thread(struct live *live, int thread, struct arena *arena) {
  live->thread = thread;
  (void)snprintf(live->directory, sizeof live->directory, "/proc/%d", thread);
  (void)snprintf(live->root, sizeof live->root, "/proc/%d/root", thread);
  return proc_read(arena, live->directory, "auxv");
}

static bool choose_thread(struct live *live, struct module_map *map, uncoil_error *error) {
  struct span vector = use_thread(live, live->pid, &map->arena);
  struct id_list threads = {0};
  if (vector.size == 0 && !proc_list_threads(&map->arena, live->pid, &threads))
    return report_failure(error, errno);
  bool has_running_thread = false;
  for (size_t i = 0; i < threads.count && vector.size == 0; i++) {
    if (proc_thread_status(threads.ids[i]).has_exited)
      continue;
    has_running_thread = true;
    vector = use_thread(live, threads.ids[i], &map->arena);
    if (vector.data == NULL && errno != ENOENT && errno != ESRCH)
      return report_failure(error, errno);
  }
  if (vector.size == 0)
    return report_error(error, ESRCH,
                        has_running_thread ? "it has no memory: it is a kernel thread, or exiting"
                                           : "it has exited");
  map_set_auxiliary(map, vector);
  return true;
}

static bool check_architecture(const struct live *live, struct arena *arena, uncoil_error *error) {
  struct span file;
  Elf64_Ehdr header;
  span_map_file(arena_format(arena, "%s/exe", live->directory), &file);
  const bool is_foreign = span_read(file, 0, &header, sizeof header) && elf_check_header(&header);
  span_unmap_file(&file);
  return !is_foreign || report_error(error, ENOEXEC, "it is not an " MACHINE_NAME " process");
}

static bool survey_live(uncoil_process *process, struct module_map *map, uncoil_error *error) {
  struct live *live = process->state;
  if (!choose_thread(live, map, error) || !check_architecture(live, &map->arena, error))
    return false;
  /* Reading memory takes more permission than reading /proc does. */
  uint8_t byte;
  if (!read_remote(live, map->program_headers, &byte, 1) && errno != EFAULT && errno != ESRCH)
    return report_failure(error, errno);
  return proc_read_mappings(live->directory, map) || report_failure(error, errno);
}

static void close_live(uncoil_process *process) {
  struct live *live = process->state;
  tracer_resume(&live->tracer);
  arena_release(&live->tracer.arena);
}

static const struct source live_source = {read_live, survey_live, close_live};

PUBLIC uncoil_process *uncoil_process_open(int pid, const uncoil_process_options *options,
                                           uncoil_error *error) {
  uncoil_process *process = process_begin(&live_source, sizeof(struct live), options, error);
  if (process == NULL)
    return NULL;
  struct live *live = process->state;
  const int leader = proc_thread_status(pid).process;
  live->pid = leader != 0 ? leader : pid;
  process->proc_directory = live->directory;
  if (process->paths.root == NULL)
    process->paths.root = live->root; /* It may be in a container. */
  return process_finish(process, true, error);
}

PUBLIC bool uncoil_process_stop(uncoil_process *process, uncoil_error *error) {
  if (process->proc_directory == NULL)
    return true;
  struct live *live = process->state;
  if (process->source != &live_source || live->pid == getpid())
    return report_error(error, EINVAL, "a process cannot stop itself");
  if (live->tracer.is_holding)
    return true;
  process->thread_count = 0;
  memset(live->page_end, 0, sizeof live->page_end);
  if (!tracer_stop(&live->tracer, live->pid, error))
    return false;
  if (!uncoil_process_refresh(process, error)) {
    tracer_resume(&live->tracer);
    return false;
  }
  process->threads = live->tracer.threads;
  process->thread_count = live->tracer.thread_count;
  return true;
}

PUBLIC void uncoil_process_resume(uncoil_process *process) {
  if (process->source == &live_source)
    tracer_resume(&((struct live *)process->state)->tracer);
}
