#include "unwind/throws/watchers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

#include "unwind/core/base/system.h"
#include "unwind/core/modules/module.h"
#include "unwind/core/registry/registry.h"

enum { LOAD_WAYS = 8 };

/* Each is 0, or the hash of one load of a module above its file's reference. Relaxed: a word is
   true by itself, and an unloaded module's never matches again. */
static _Atomic uint64_t noted_loads[4096];

struct file_scratch {
  char line[PATH_MAX + 128], block[PAGE_BYTES];
  uint64_t key[(sizeof(struct recorded_file) + PATH_MAX) / sizeof(uint64_t)];
};

static const char *path_in_line(char *line, uint64_t address) {
  const uint64_t start = strtoull(line, &line, 16), end = strtoull(line + 1, &line, 16);
  return address >= start && address < end ? strchr(line, '/') : NULL;
}

/* The kernel's name for the file. The loader's may be relative to a directory left since. */
static const char *mapped_path(uint64_t address, struct file_scratch *scratch) {
  const int64_t maps = system_call(SYS_openat, (uint64_t)AT_FDCWD, address_of("/proc/self/maps"),
                                   O_RDONLY | O_CLOEXEC, 0, 0);
  const char *path = NULL;
  size_t length = 0;
  for (int64_t size = maps < 0 ? 0 : 1; size > 0 && path == NULL;) {
    size = system_call(SYS_read, (uint64_t)maps, address_of(scratch->block), PAGE_BYTES, 0, 0);
    for (int64_t i = 0; i < size && path == NULL; i++) {
      if (scratch->block[i] == '\n') {
        scratch->line[length] = '\0';
        length = 0;
        path = path_in_line(scratch->line, address);
      } else if (length < sizeof scratch->line - 1) {
        scratch->line[length++] = scratch->block[i];
      }
    }
  }
  if (maps >= 0)
    system_call(SYS_close, (uint64_t)maps, 0, 0, 0, 0);
  return path;
}

/* A listener that takes a second is taken to have been stopped, and nobody waits for it again. */
static void wait_while_requested(struct recording *recording, uint32_t reference) {
  static const struct timespec patience = {.tv_sec = 1};
  while (recording->has_listener != 0 && recording->request == reference)
    if (system_call(SYS_futex, address_of(&recording->request), FUTEX_WAIT, reference,
                    address_of(&patience), 0) == -ETIMEDOUT)
      recording->has_listener = 0;
}

/* The program may delete a file, or free its generated code, before the report is made. So the
   command is shown each new one now. */
static uint32_t add_and_show(struct recording *recording, struct item_key key) {
  bool is_new;
  const uint32_t reference = recording_add(recording, key, &is_new);
  for (uint32_t other = 0; is_new && recording->has_listener != 0; other = 0) {
    if (atomic_compare_exchange_strong(&recording->request, &other, reference)) {
      system_call(SYS_futex, address_of(&recording->request), FUTEX_WAKE, INT_MAX, 0, 0);
      wait_while_requested(recording, reference);
      break;
    }
    wait_while_requested(recording, other);
  }
  return reference;
}

static NOINLINE uint64_t generated_frame(struct recording *recording, uint64_t address) {
  struct found_code found;
  struct recorded_code code = {(uint64_t)system_call(SYS_getpid, 0, 0, 0, 0, 0), address,
                               registry_find(address - 1, &found) ? found.rank : 0, 0};
  probed_memory.read(NULL, address - sizeof(uint64_t), &code.bytes_before, sizeof(uint64_t));
  const uint64_t reference =
      add_and_show(recording, (struct item_key){ITEM_CODE, sizeof code / sizeof(uint64_t), &code});
  return reference != 0 ? reference << FRAME_ITEM_SHIFT : address | FRAME_UNKNOWN;
}

static COLD uint32_t add_file(struct recording *recording, const struct module *module) {
  struct file_scratch *scratch = system_map(sizeof *scratch);
  if (scratch == NULL)
    return 0;
  struct recorded_file *file = (struct recorded_file *)scratch->key;
  const char *path = mapped_path(module->base, scratch);
  if (path == NULL)
    path = module_path(module);
  const size_t length = path != NULL ? strnlen(path, PATH_MAX - 1) : 0;
  load_bytes(address_of(path), file->path, length);
  struct stat status = {0};
  system_call(SYS_newfstatat, (uint64_t)AT_FDCWD, address_of(file->path), address_of(&status), 0,
              0);
  file->inode = status.st_ino;
  file->size = (uint64_t)status.st_size;
  file->modified = (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
  struct reader id = module_note(module, ELF_NOTE_GNU, NT_GNU_BUILD_ID);
  while (reader_left(&id) != 0 && file->build_id_size < sizeof file->build_id)
    file->build_id[file->build_id_size++] = read_byte(&id);
  const uint32_t word_count = (uint32_t)((sizeof *file + length) / sizeof(uint64_t) + 1);
  const uint32_t reference =
      add_and_show(recording, (struct item_key){ITEM_FILE, word_count, file});
  system_unmap(scratch, sizeof *scratch);
  return reference;
}

static uint32_t file_of(struct recording *recording, const struct module *module) {
  if (module->load == LOAD_UNKNOWN)
    return add_file(recording, module);
  const uint64_t hash = mix_hash(mix_hash(0, module->base), module->load) >> REFERENCE_BITS | 1;
  _Atomic uint64_t *group = &noted_loads[hash / 2 * LOAD_WAYS % COUNT_OF(noted_loads)];
  uint64_t way = 0;
  for (uint64_t word; way < LOAD_WAYS && (word = group[way]) != 0; way++)
    if (word >> REFERENCE_BITS == hash)
      return word & ((1 << REFERENCE_BITS) - 1);
  const uint32_t reference = add_file(recording, module);
  if (way == LOAD_WAYS)
    way = mix_hash(hash, cpu_tick()) % LOAD_WAYS;
  group[way] = hash << REFERENCE_BITS | reference;
  return reference;
}

/* Adding `change` to an address in it makes a frame. */
struct noted_segment {
  uint64_t start, size, change;
};

static bool note_segment(struct recording *recording, uint64_t address,
                         struct noted_segment *segment) {
  struct module module;
  const Elf64_Phdr *header =
      module_find(address, &module) ? module_segment(&module, address) : NULL;
  /* A JIT may generate code among a file's variables. */
  if (header == NULL || (header->p_flags & PF_X) == 0 ||
      (header->p_vaddr + header->p_memsz) >> FRAME_ITEM_SHIFT != 0)
    return false;
  const uint64_t file = file_of(recording, &module);
  *segment = (struct noted_segment){module.bias + header->p_vaddr, file != 0 ? header->p_memsz : 0,
                                    (file << FRAME_ITEM_SHIFT) - module.bias};
  return file != 0;
}

void record_frames(struct recording *recording, uint64_t *frames, uint32_t count) {
  enum { SEGMENTS = 4 }; /* A stack goes back and forth between a few. */
  struct noted_segment segments[SEGMENTS] = {{0}};
  for (uint32_t i = 0, noted = 0; i < count; i++) {
    const uint64_t inside = frames[i] - 1;
    uint32_t at = 0;
    while (at < SEGMENTS && inside - segments[at].start >= segments[at].size)
      at++;
    if (at < SEGMENTS || note_segment(recording, inside, &segments[at = noted++ % SEGMENTS]))
      frames[i] += segments[at].change;
    else
      frames[i] = generated_frame(recording, frames[i]);
  }
}
