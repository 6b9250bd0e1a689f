#include "unwind/tools/cli/throws/running_recordings.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "unwind/core/base/text.h"
#include "unwind/tools/elf/proc_files.h"
#include "unwind/tools/process/process_error.h"

struct mapped_segment {
  uint64_t address;
  int id;
};

static bool read_attached(void *data, uint64_t address, void *out, size_t size) {
  (void)data;
  memcpy(out, pointer_at(address), size);
  return true;
}

bool snapshot_of_attached(const struct recording *recording, struct arena *arena,
                          struct snapshot *snapshot) {
  return snapshot_take(&(struct memory){.read = read_attached}, address_of(recording), arena,
                       snapshot);
}

static bool read_other_process(void *pid, uint64_t address, void *out, size_t size) {
  const struct iovec here = {out, size}, there = {pointer_at(address), size};
  return process_vm_readv(*(const int *)pid, &here, 1, &there, 1, 0) == (ssize_t)size;
}

static const char *after_fields(const char *text, int count) {
  while (count-- > 0) {
    text += strcspn(text, " ");
    text += strspn(text, " ");
  }
  return text;
}

/* Takes lines of a maps file up to a segment that may be a recording. Its inode is its id. Linux
   calls it "/SYSV00000000 (deleted)", and gVisor "SYSV00000000". */
static bool take_segment(struct span *maps, struct mapped_segment *segment) {
  for (struct maps_line line; proc_take_maps_line(maps, &line);) {
    *segment = (struct mapped_segment){line.start, (int)line.inode};
    if (text_after(line.path + (line.path[0] == '/'), "SYSV00000000") != NULL &&
        line.end - line.start >= sizeof(struct recording))
      return true;
  }
  return false;
}

static uint64_t ipc_namespace(const char *directory, struct arena *arena) {
  struct stat status;
  return stat(arena_format(arena, "%s/ns/ipc", directory), &status) == 0 ? status.st_ino : 0;
}

/* Its own and its dead children's: fields 14 to 17, counted from the end of its name. */
static uint64_t cpu_nanoseconds_of(const char *directory, struct arena *arena) {
  const char *line = (const char *)proc_read(arena, directory, "stat").data;
  const char *name_end = line != NULL ? strrchr(line, ')') : NULL;
  uint64_t ticks = 0;
  for (int field = 14; name_end != NULL && field <= 17; field++)
    ticks += strtoull(after_fields(name_end, field - 2), NULL, 10);
  return ticks * (1000000000 / (uint64_t)sysconf(_SC_CLK_TCK));
}

/* A service's forked workers count in its recording, so their time belongs with it. */
static uint64_t cpu_nanoseconds_of_sharers(int id, uint64_t namespace) {
  DIR *processes = opendir("/proc");
  uint64_t sum = 0;
  for (const struct dirent *item; processes != NULL && (item = readdir(processes)) != NULL;) {
    const long pid = strtol(item->d_name, NULL, 10);
    if (pid <= 0 || pid == getpid())
      continue;
    struct arena scratch = {0};
    const char *directory = arena_format(&scratch, "/proc/%s", item->d_name);
    struct span maps = ipc_namespace(directory, &scratch) == namespace
                           ? proc_read(&scratch, directory, "maps")
                           : (struct span){0};
    bool shares = false;
    for (struct mapped_segment segment; !shares && take_segment(&maps, &segment);)
      shares = segment.id == id;
    sum += shares ? cpu_nanoseconds_of(directory, &scratch) : 0;
    arena_release(&scratch);
  }
  if (processes != NULL)
    closedir(processes);
  return sum;
}

/* Attaching takes only the owner's rights, where reading a process may take a debugger's. */
static int copy_segment(int pid, bool can_attach, struct mapped_segment segment,
                        struct arena *arena, struct snapshot *snapshot) {
  int error = errno = 0;
  const struct recording *recording =
      can_attach ? recording_attach(segment.id, false, &error) : NULL;
  if (error == EPROTO || error == EACCES)
    return error;
  if (recording != NULL ? snapshot_of_attached(recording, arena, snapshot)
                        : snapshot_take(&(struct memory){read_other_process, &pid}, segment.address,
                                        arena, snapshot))
    return 0;
  return errno != 0 ? errno : EINVAL;
}

bool read_running_recordings(int pid, struct arena *arena, struct running_recordings *found,
                             uncoil_error *error) {
  const char *directory = arena_format(arena, "/proc/%d", pid);
  struct span maps = proc_read(arena, directory, "maps");
  int number = maps.data == NULL ? errno : EINVAL;
  const uint64_t namespace = ipc_namespace(directory, arena);
  const bool can_attach = namespace == ipc_namespace("/proc/self", arena);
  for (struct mapped_segment segment;
       found->count < MAX_RECORDINGS && take_segment(&maps, &segment);) {
    const int failure =
        copy_segment(pid, can_attach, segment, arena, &found->snapshots[found->count]);
    if (failure == 0 && found->count++ == 0)
      found->cpu_nanoseconds = cpu_nanoseconds_of_sharers(segment.id, namespace);
    number = failure != EINVAL ? failure : number;
  }
  if (found->count != 0)
    return true;
  return report_error(error, number, "%s",
                      number == ENOENT || number == ESRCH ? "no such process"
                      : number == EACCES || number == EPERM
                          ? "permission denied: only its user and root can read it"
                      : number == EPROTO ? "another version of uncoil is recording it"
                      : number == EINVAL
                          ? "it is not recording throws: start it on uncoil with UNCOIL_THROWS=1"
                          : strerror(number));
}
