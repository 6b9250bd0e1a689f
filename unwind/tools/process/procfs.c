#include "unwind/tools/process/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

#include "unwind/core/dwarf/frame.h"

enum { PROC_PATH_BYTES = 64 };

bool proc_read_mappings(const char *directory, struct module_map *map) {
  struct arena scratch = {0};
  struct span maps = proc_read(&scratch, directory, "maps");
  bool is_read = maps.data != NULL;
  for (struct maps_line line; is_read && proc_take_maps_line(&maps, &line); errno = ENOMEM) {
    const struct mapping mapping = {line.offset, line.inode, line.path,
                                    .is_data = !line.is_executable};
    is_read = line.path[0] != '/' || map_add_mapping(map, line.start, line.end, mapping);
  }
  arena_release(&scratch);
  return is_read;
}

bool proc_list_threads(struct arena *arena, int pid, struct id_list *threads) {
  char path[PROC_PATH_BYTES];
  (void)snprintf(path, sizeof path, "/proc/%d/task", pid);
  *threads = (struct id_list){0};
  DIR *directory = opendir(path);
  if (directory == NULL)
    return false;
  bool has_memory = true;
  for (const struct dirent *entry; has_memory && (entry = readdir(directory)) != NULL;) {
    const char *name = entry->d_name;
    const int id = (int)proc_take_number(&name, 10);
    if (id == 0)
      continue;
    threads->ids = arena_grow(arena, threads->ids, threads->count, sizeof id);
    has_memory = threads->ids != NULL;
    if (has_memory)
      threads->ids[threads->count++] = id;
  }
  closedir(directory);
  errno = ENOMEM;
  return has_memory;
}

/* /proc/ID exists for every thread, though only processes are listed. */
static const char *read_thread_file(struct arena *arena, int id, const char *name) {
  char directory[PROC_PATH_BYTES];
  (void)snprintf(directory, sizeof directory, "/proc/%d/task/%d", id, id);
  return (const char *)proc_read(arena, directory, name).data;
}

static const char *status_field(const char *status, const char *label) {
  const char *field = status != NULL ? strstr(status, label) : NULL;
  return field != NULL ? field + strlen(label) : "";
}

struct thread_status proc_thread_status(int id) {
  struct arena scratch = {0};
  const char *text = read_thread_file(&scratch, id, "status");
  const char *process = status_field(text, "\nTgid:\t");
  const char *tracer = status_field(text, "\nTracerPid:\t");
  const char state = *status_field(text, "\nState:\t");
  const struct thread_status status = {state, state == '\0' || state == 'Z' || state == 'X',
                                       (int)proc_take_number(&process, 10),
                                       (int)proc_take_number(&tracer, 10)};
  arena_release(&scratch);
  return status;
}

/* The 22nd field of stat, in ticks since boot. The second is a name, which may hold anything. */
static int64_t start_time(const char *stat) {
  const char *at = stat != NULL ? strrchr(stat, ')') : NULL;
  const uint64_t ticks_in_second = getauxval(AT_CLKTCK);
  struct timespec now, since_boot;
  if (at == NULL || ticks_in_second == 0 || clock_gettime(CLOCK_REALTIME, &now) != 0 ||
      clock_gettime(CLOCK_BOOTTIME, &since_boot) != 0)
    return 0;
  for (int field = 2; field < 22; field++)
    proc_skip_field(&at);
  return now.tv_sec - since_boot.tv_sec + (int64_t)(proc_take_number(&at, 10) / ticks_in_second);
}

struct identity proc_identity(const char *directory) {
  struct arena scratch = {0};
  const char *status = (const char *)proc_read(&scratch, directory, "status").data;
  const char *users = status_field(status, "\nUid:\t"), *ids = status_field(status, "\nTgid:\t");
  struct identity identity = {.pid = (int)proc_take_number(&ids, 10)};
  identity.real_user = (uint32_t)proc_take_number(&users, 10);
  identity.effective_user = (uint32_t)proc_take_number(&users, 10);
  /* Its id in each namespace, ending with its own. */
  for (ids = status_field(status, "\nNStgid:\t"); *ids >= '0' && *ids <= '9';)
    identity.pid = (int)proc_take_number(&ids, 10);
  identity.started = start_time((const char *)proc_read(&scratch, directory, "stat").data);
  arena_release(&scratch);
  return identity;
}

/* The file is "running", or a system call with its arguments and then these two. */
uncoil_registers proc_sleeping_registers(int id) {
  struct arena scratch = {0};
  uncoil_registers registers = {.interrupted = 1};
  size_t count = 0;
  for (const char *at = read_thread_file(&scratch, id, "syscall");
       at != NULL && (at = strstr(at, "0x")) != NULL; count++) {
    at += 2;
    registers.value[UNCOIL_SP] = registers.value[UNCOIL_PC];
    registers.value[UNCOIL_PC] = proc_take_number(&at, 16);
  }
  registers.known = count >= 2 && registers.value[UNCOIL_PC] != 0 ? POSITION_REGISTERS : 0;
  arena_release(&scratch);
  return registers;
}

const char *proc_thread_name(struct arena *arena, int id) {
  const char *name = read_thread_file(arena, id, "comm");
  return name == NULL || name[0] == '\0' ? NULL : arena_copy_text(arena, name, strlen(name) - 1);
}
