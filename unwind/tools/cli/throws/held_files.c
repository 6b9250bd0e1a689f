#include "unwind/tools/cli/throws/held_files.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SPARE_DESCRIPTORS = 32 };

static void wake_all(_Atomic uint32_t *word) {
  syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

static void hold_new_files(struct held_files *held) {
  const struct snapshot live = {held->recording, RECORDING_BYTES};
  struct entry_position position = {0};
  for (uint32_t reference; (reference = snapshot_next(live, ENTRY_FILE, &position)) != 0;) {
    struct recorded_entry *entry = recording_at(held->recording, reference);
    if (entry->note != 0)
      continue;
    struct held_file *files = arena_grow(&held->arena, held->files, held->count, sizeof *files);
    if (files != NULL && held->count + SPARE_DESCRIPTORS < (size_t)sysconf(_SC_OPEN_MAX)) {
      const char *path = entry_text(entry, sizeof(struct recorded_file), &held->arena);
      held->files = files;
      files[held->count++] =
          (struct held_file){reference, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)};
    }
    entry->note = 1;
    wake_all(&entry->note);
  }
}

static void *listen_for_files(void *data) {
  struct held_files *held = data;
  for (;;) {
    const uint32_t seen = held->recording->file_count;
    if (held->must_stop)
      return NULL;
    hold_new_files(held);
    syscall(SYS_futex, &held->recording->file_count, FUTEX_WAIT, seen, NULL);
  }
}

void held_files_start(struct held_files *held, struct recording *recording) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
  *held = (struct held_files){.recording = recording};
  held->is_listening = pthread_create(&held->listener, NULL, listen_for_files, held) == 0;
  recording->has_listener = held->is_listening;
}

void held_files_stop(struct held_files *held) {
  held->recording->has_listener = 0;
  held->must_stop = true;
  held->recording->file_count++;
  wake_all(&held->recording->file_count);
  if (held->is_listening)
    pthread_join(held->listener, NULL);
}

int held_descriptor(const struct held_files *held, uint32_t reference) {
  for (size_t i = 0; held != NULL && i < held->count; i++)
    if (held->files[i].reference == reference)
      return held->files[i].descriptor;
  return -1;
}
