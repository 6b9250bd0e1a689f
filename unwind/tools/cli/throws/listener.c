#include "unwind/tools/cli/throws/listener.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "unwind/core/base/system.h"

enum { SPARE_DESCRIPTORS = 32, NANOSECONDS = 1000000000 };

static const char *hold_file(struct listener *listener, const struct recorded_item *item) {
  const int descriptor = open(item_text(item, sizeof(struct recorded_file), &listener->arena),
                              O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (descriptor < 0)
    return NULL;
  if (descriptor + SPARE_DESCRIPTORS < sysconf(_SC_OPEN_MAX))
    return arena_format(&listener->arena, "/proc/self/fd/%d", descriptor);
  close(descriptor);
  return NULL;
}

/* It may take a second, and beyond that a tenth of the run. */
static const char *take_name(struct listener *listener, const struct recorded_item *item) {
  const uint64_t run = clock_nanoseconds(CLOCK_MONOTONIC) - listener->recording->start_nanosecond;
  if (listener->naming_nanoseconds > NANOSECONDS + run / 10) {
    listener->has_skipped_code = true;
    return NULL;
  }
  const uint64_t start = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
  const struct recorded_code code = *(const struct recorded_code *)item->key;
  const char *name = name_code(&listener->code_namer, &code, true, &listener->arena);
  listener->naming_nanoseconds += clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
  return name;
}

static void set_request(struct recording *recording, uint32_t value) {
  recording->request = value;
  syscall(SYS_futex, &recording->request, FUTEX_WAKE, INT_MAX);
}

static void *listen_for_requests(void *data) {
  struct listener *listener = data;
  struct recording *recording = listener->recording;
  const struct snapshot live = {recording, RECORDING_BYTES};
  while (!listener->must_stop) {
    const uint32_t reference = recording->request;
    const struct recorded_item *item;
    if ((item = snapshot_item(live, reference, ITEM_FILE)) != NULL)
      listener->kept[reference] = hold_file(listener, item);
    else if ((item = snapshot_item(live, reference, ITEM_CODE)) != NULL)
      listener->kept[reference] = take_name(listener, item);
    if (reference != 0)
      set_request(recording, 0);
    else
      syscall(SYS_futex, &recording->request, FUTEX_WAIT, 0, NULL);
  }
  return NULL;
}

void listener_start(struct listener *listener, struct recording *recording) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
  *listener = (struct listener){.recording = recording};
  listener->kept = arena_allocate(&listener->arena, RECORDING_UNITS, sizeof *listener->kept);
  listener->is_listening =
      listener->kept != NULL &&
      pthread_create(&listener->thread, NULL, listen_for_requests, listener) == 0;
  recording->has_listener = listener->is_listening;
}

void listener_stop(struct listener *listener) {
  listener->recording->has_listener = 0;
  listener->must_stop = true;
  set_request(listener->recording, UINT32_MAX);
  if (listener->is_listening)
    pthread_join(listener->thread, NULL);
}

const char *listener_kept(const struct listener *listener, uint32_t reference) {
  return listener != NULL && listener->kept != NULL && reference < RECORDING_UNITS
             ? listener->kept[reference]
             : NULL;
}
