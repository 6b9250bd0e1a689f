/* Names generated code for perf, in /tmp/perf-PID.map, if UNCOIL_PERF is on. */
#include "unwind/jit/builder.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "unwind/core/base/escape.h"
#include "unwind/core/base/message.h"
#include "unwind/core/base/settings.h"
#include "unwind/core/base/system.h"

enum { MAX_LINE_BYTES = 2048 };

static _Atomic enum { PERF_UNREAD, PERF_OFF, PERF_ON } perf_setting;

/* Anyone may have put something at that path first. */
static bool is_our_file(uint64_t file) {
  struct stat facts = {0};
  return system_call(SYS_fstat, file, address_of(&facts), 0, 0, 0) == 0 && S_ISREG(facts.st_mode) &&
         facts.st_uid == geteuid() && facts.st_nlink == 1;
}

/* One write, since another JIT may share the file. No descriptor is kept: the program may close it,
   and a forked child needs a file of its own. */
static bool append(const char *path, const char *line, size_t size) {
  const int64_t file =
      system_call(SYS_openat, (uint64_t)AT_FDCWD, address_of(path),
                  O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC,
                  S_IRUSR | S_IWUSR, 0);
  if (file < 0)
    return false;
  const bool is_written =
      is_our_file((uint64_t)file) &&
      system_call(SYS_write, (uint64_t)file, address_of(line), size, 0, 0) == (int64_t)size;
  system_call(SYS_close, (uint64_t)file, 0, 0, 0, 0);
  return is_written;
}

static NOINLINE void write_line(uint64_t start, uint64_t size, const char *name) {
  static _Atomic bool has_complained;
  char path[32], line[MAX_LINE_BYTES];
  (void)snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  size_t length = (size_t)snprintf(line, sizeof line, "%lx %lx ", start, size);
  length = append_escaped(line, sizeof line, length, name[0] != '\0' ? name : "(unnamed)");
  length = length < sizeof line ? length : sizeof line - 1;
  line[length] = '\n';
  if (!append(path, line, length + 1) && !atomic_exchange(&has_complained, true))
    message("UNCOIL_PERF: cannot append to %s, which must be a plain file of this user's", path);
}

void perf_map_add(uint64_t start, uint64_t size, const char *name) {
  if (perf_setting == PERF_UNREAD)
    perf_setting = environment_switch("UNCOIL_PERF", false) ? PERF_ON : PERF_OFF;
  if (perf_setting == PERF_ON)
    write_line(start, size, name);
}
