#include "unwind/tools/process/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

#include "unwind/core/dwarf/frame.h"

enum { PROC_PATH_BYTES = 64 };

static void close_keeping_errno(int descriptor) {
  const int error = errno;
  close(descriptor);
  errno = error;
}

struct span proc_read(struct arena *arena, const char *directory, const char *name) {
  char path[PROC_PATH_BYTES];
  format_text(path, sizeof path, "%s/%s", directory, name);
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return (struct span){0};
  uint8_t *data = NULL;
  size_t size = 0, capacity = 0;
  for (ssize_t count = 1; count != 0; size += count > 0 ? (size_t)count : 0) {
    if (size == capacity) {
      capacity = capacity == 0 ? 2048 : 4 * capacity;
      uint8_t *larger = arena_allocate(arena, capacity + 1, 1);
      data = larger != NULL && data != NULL ? memcpy(larger, data, size) : larger;
    }
    errno = ENOMEM;
    count = data != NULL ? read(descriptor, data + size, capacity - size) : -1;
    if (count < 0 && errno != EINTR) {
      close_keeping_errno(descriptor);
      return (struct span){0};
    }
  }
  close(descriptor);
  return (struct span){data, size};
}

/* Takes a number, and the character after it unless that ends the text. */
static uint64_t take_number(const char **text, unsigned base) {
  static const char digits[] = "0123456789abcdef";
  uint64_t number = 0;
  for (const char *digit; (digit = memchr(digits, **text, base)) != NULL; ++*text)
    number = number * base + (uint64_t)(digit - digits);
  *text += **text != '\0';
  return number;
}

static void skip_field(const char **text) {
  *text += strcspn(*text, " ");
  *text += strspn(*text, " ");
}

/* The kernel escapes newlines in a path, and nothing else. Returns the new length. */
static size_t unescape_path(char *path) {
  size_t length = 0;
  for (const char *at = path; *at != '\0'; length++) {
    const bool is_newline = strncmp(at, "\\012", 4) == 0;
    path[length] = (char)(is_newline ? '\n' : *at);
    at += is_newline ? 4 : 1;
  }
  return length;
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH, where the path runs to the end of the line. */
static bool add_mapping_line(struct module_map *map, char *line) {
  const char *at = line;
  const uint64_t start = take_number(&at, 16);
  const uint64_t end = take_number(&at, 16);
  struct mapping mapping = {.is_data = memchr(at, 'x', strcspn(at, " ")) == NULL};
  skip_field(&at);
  mapping.offset = take_number(&at, 16);
  skip_field(&at);
  mapping.inode = take_number(&at, 10);
  mapping.path = at + strspn(at, " ");
  return mapping.path[0] != '/' ||
         map_add_mapping(map, start, end, mapping, unescape_path(line + (mapping.path - line)));
}

bool proc_read_mappings(const char *directory, struct module_map *map) {
  struct arena scratch = {0};
  char *line = pointer_at(address_of(proc_read(&scratch, directory, "maps").data));
  bool is_read = line != NULL;
  for (char *end; is_read && (end = strchr(line, '\n')) != NULL; line = end + 1) {
    *end = '\0';
    is_read = add_mapping_line(map, line);
    errno = ENOMEM;
  }
  arena_release(&scratch);
  return is_read;
}

bool proc_list_threads(struct arena *arena, int pid, struct id_list *threads) {
  char path[PROC_PATH_BYTES];
  format_text(path, sizeof path, "/proc/%d/task", pid);
  *threads = (struct id_list){0};
  DIR *directory = opendir(path);
  if (directory == NULL)
    return false;
  bool has_memory = true;
  for (const struct dirent *entry; has_memory && (entry = readdir(directory)) != NULL;) {
    const char *name = entry->d_name;
    const int id = (int)take_number(&name, 10);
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
  format_text(directory, sizeof directory, "/proc/%d/task/%d", id, id);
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
                                       (int)take_number(&process, 10),
                                       (int)take_number(&tracer, 10)};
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
    skip_field(&at);
  return now.tv_sec - since_boot.tv_sec + (int64_t)(take_number(&at, 10) / ticks_in_second);
}

struct identity proc_identity(const char *directory) {
  struct arena scratch = {0};
  const char *status = (const char *)proc_read(&scratch, directory, "status").data;
  const char *users = status_field(status, "\nUid:\t"), *ids = status_field(status, "\nTgid:\t");
  struct identity identity = {.pid = (int)take_number(&ids, 10)};
  identity.real_user = (uint32_t)take_number(&users, 10);
  identity.effective_user = (uint32_t)take_number(&users, 10);
  /* Its id in each namespace, ending with its own. */
  for (ids = status_field(status, "\nNStgid:\t"); *ids >= '0' && *ids <= '9';)
    identity.pid = (int)take_number(&ids, 10);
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
    registers.value[UNCOIL_RSP] = registers.value[UNCOIL_RIP];
    registers.value[UNCOIL_RIP] = take_number(&at, 16);
  }
  registers.known = count >= 2 && registers.value[UNCOIL_RIP] != 0 ? POSITION_REGISTERS : 0;
  arena_release(&scratch);
  return registers;
}

const char *proc_thread_name(struct arena *arena, int id) {
  const char *name = read_thread_file(arena, id, "comm");
  return name == NULL || name[0] == '\0' ? NULL : arena_copy_text(arena, name, strlen(name) - 1);
}
