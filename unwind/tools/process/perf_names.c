#include "unwind/tools/process/perf_names.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "unwind/tools/process/procfs.h"

enum { MAX_MAP_BYTES = 512 << 20, MAX_PERF_NAME_BYTES = 16 << 10, CLOCK_SLACK_SECONDS = 2 };

static const char blanks[] = " \t\r";

static int digit_value(char digit) {
  const int letter = digit | ('a' - 'A');
  if (digit >= '0' && digit <= '9')
    return digit - '0';
  return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

/* The JVM writes 0x before a number, and others do not. Blanks must follow, and are taken. */
static bool take_hexadecimal(char **at, uint64_t *number) {
  if ((*at)[0] == '0' && ((*at)[1] == 'x' || (*at)[1] == 'X'))
    *at += 2;
  const char *first = *at;
  for (*number = 0; digit_value(**at) >= 0 && *number <= UINT64_MAX / 16; ++*at)
    *number = *number * 16 + (uint64_t)digit_value(**at);
  const size_t gap = *at != first ? strspn(*at, blanks) : 0;
  *at += gap;
  return gap != 0;
}

bool perf_names_parse(char *text, size_t size, struct ranges *names, struct arena *arena) {
  for (char *line = text, *end; line < text + size; line = end + 1) {
    end = memchr(line, '\n', (size_t)(text + size - line));
    if (end == NULL)
      end = text + size;
    *end = '\0';
    char *name = line + strspn(line, blanks);
    uint64_t start, length;
    if (line + strlen(line) != end || !take_hexadecimal(&name, &start) ||
        !take_hexadecimal(&name, &length) || start + length <= start || name == end)
      continue;
    char *name_end = end - name < MAX_PERF_NAME_BYTES ? end : name + MAX_PERF_NAME_BYTES;
    while (strchr(blanks, name_end[-1]) != NULL)
      name_end--;
    *name_end = '\0';
    if (!ranges_add(names, arena, start, start + length, name))
      return false;
  }
  return ranges_sort(names);
}

bool perf_names_search(const struct ranges *names, uint64_t address, struct symbol *symbol) {
  const struct range *last = NULL;
  for (size_t i = ranges_rank(names, address); i-- > 0 && names->at[i].reach > address;)
    if (names->at[i].end > address && (last == NULL || names->at[i].item > last->item))
      last = &names->at[i];
  if (last != NULL)
    *symbol = (struct symbol){last->item, last->start};
  return last != NULL;
}

/* Anyone may write in /tmp, and an id is used again once its process has gone. */
static const char *distrust(const struct stat *file, const struct identity *process) {
  if (!S_ISREG(file->st_mode))
    return "not a regular file";
  if (file->st_uid != 0 && file->st_uid != process->real_user &&
      file->st_uid != process->effective_user)
    return "it belongs neither to the process's user nor to root";
  if (file->st_mtime < process->started - CLOCK_SLACK_SECONDS)
    return "it is older than the process";
  return file->st_size > MAX_MAP_BYTES ? "it is larger than 512 MiB" : NULL;
}

/* Read and not mapped, since its writer may truncate it. */
static const char *read_names(int descriptor, const struct identity *identity,
                              struct module_map *map) {
  struct stat status;
  const char *refusal =
      fstat(descriptor, &status) != 0 ? error_text(errno) : distrust(&status, identity);
  if (refusal != NULL)
    return refusal;
  char *text = arena_allocate(&map->arena, (size_t)status.st_size + 1, 1);
  size_t size = 0;
  for (ssize_t count = 1; text != NULL && count != 0; size += (size_t)count)
    if ((count = read(descriptor, text + size, (size_t)status.st_size - size)) < 0)
      return error_text(errno);
  if (text != NULL && perf_names_parse(text, size, &map->perf_names, &map->arena))
    return NULL;
  map->perf_names = (struct ranges){0};
  return "out of memory";
}

void perf_names_load(uncoil_process *process) {
  struct module_map *map = &process->map;
  if (map->has_perf_names)
    return;
  map->has_perf_names = true;
  const char *proc = process->proc_directory, *root = process->paths.root;
  const struct identity identity = proc != NULL ? proc_identity(proc) : process->recorded;
  const char *name = arena_format(&map->arena, "/tmp/perf-%d.map", identity.pid);
  const char *path = arena_format(&map->arena, "%s%s", root != NULL ? root : "", name);
  /* Merely opening a pipe or a device has effects, so it is judged before that too. */
  struct stat status;
  if (identity.pid == 0 || lstat(path, &status) != 0)
    return;
  const char *refusal = distrust(&status, &identity);
  if (refusal == NULL) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW);
    refusal = descriptor < 0 ? error_text(errno) : read_names(descriptor, &identity, map);
    if (descriptor >= 0)
      close(descriptor);
  }
  if (refusal != NULL)
    map->perf_refusal = arena_format(&map->arena, "ignored %s: %s", name, refusal);
}

bool perf_names_find(uncoil_process *process, uint64_t address, struct symbol *symbol) {
  struct module_map *map = &process->map;
  perf_names_load(process);
  /* A process with no generated code has no use for the file, whoever left it. */
  if (map->perf_refusal != NULL && map_module_at(map, address) == NULL) {
    arena_add_line(&map->arena, &map->problems, "%s", map->perf_refusal);
    map->perf_refusal = NULL;
  }
  return perf_names_search(&map->perf_names, address, symbol);
}
