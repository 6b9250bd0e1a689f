#include "unwind/libc/gnu_source.h"

#include "unwind/throws/recording.h"

#include <errno.h>
#include <sched.h>
#include <sys/shm.h>
#include <sys/syscall.h>

#include "unwind/core/base/system.h"

enum { BUSY_COUNT = 256, CALIBRATION_NANOSECONDS = 20000, LONG_NANOSECONDS = 200000 };

uint64_t clock_nanoseconds(clockid_t clock) {
  struct timespec now = {0};
  system_call(SYS_clock_gettime, (uint64_t)clock, address_of(&now), 0, 0, 0);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

double tick_nanoseconds(const struct recording *recording) {
  return (double)(clock_nanoseconds(CLOCK_MONOTONIC) - recording->start_nanosecond) /
         (double)(cpu_tick() - recording->start_tick);
}

static uint32_t units_for(size_t size) {
  return (uint32_t)((size + RECORDING_UNIT - 1) / RECORDING_UNIT);
}

static struct recording *failure(int64_t result, int *error) {
  *error = (int)-result;
  return NULL;
}

struct recording *recording_create(int *id, int *error) {
  const int64_t made =
      system_call(SYS_shmget, IPC_PRIVATE, RECORDING_BYTES, SHM_NORESERVE | 0600, 0, 0);
  if (made < 0)
    return failure(made, error);
  const int64_t address = system_call(SYS_shmat, (uint64_t)made, 0, 0, 0, 0);
  /* Linux lets others attach to it still. */
  system_call(SYS_shmctl, (uint64_t)made, IPC_RMID, 0, 0, 0);
  if (address < 0)
    return failure(address, error);
  struct recording *recording = pointer_at((uint64_t)address);
  recording->used_units = units_for(sizeof *recording);
  recording->start_nanosecond = clock_nanoseconds(CLOCK_MONOTONIC);
  recording->start_tick = cpu_tick();
  system_call(SYS_nanosleep, address_of(&(struct timespec){.tv_nsec = CALIBRATION_NANOSECONDS}), 0,
              0, 0, 0);
  recording->long_ticks = (uint64_t)((double)LONG_NANOSECONDS / tick_nanoseconds(recording));
  recording->layout = RECORDING_LAYOUT;
  recording->magic = RECORDING_MAGIC;
  *id = (int)made;
  return recording;
}

struct recording *recording_attach(int id, bool is_writer, int *error) {
  struct shmid_ds status = {0};
  int64_t result = system_call(SYS_shmctl, (uint64_t)id, IPC_STAT, address_of(&status), 0, 0);
  if (result < 0)
    return failure(result, error);
  /* The id may be stale, and another user's by now. */
  if (is_writer && status.shm_perm.cuid != system_call(SYS_geteuid, 0, 0, 0, 0, 0))
    return failure(-EACCES, error);
  if (status.shm_segsz < sizeof(struct recording))
    return failure(-EINVAL, error);
  result = system_call(SYS_shmat, (uint64_t)id, 0, is_writer ? 0 : SHM_RDONLY, 0, 0);
  if (result < 0)
    return failure(result, error);
  struct recording *recording = pointer_at((uint64_t)result);
  if (recording->magic == RECORDING_MAGIC && recording->layout == RECORDING_LAYOUT &&
      status.shm_segsz == RECORDING_BYTES)
    return recording;
  *error = recording->magic == RECORDING_MAGIC ? EPROTO : EINVAL;
  system_call(SYS_shmdt, (uint64_t)result, 0, 0, 0, 0);
  return NULL;
}

static uint32_t allocate(struct recording *recording, size_t size) {
  uint32_t used = LOAD_RELAXED(recording->used_units);
  do {
    if (used > RECORDING_UNITS - units_for(size))
      return 0;
  } while (!atomic_compare_exchange_weak(&recording->used_units, &used, used + units_for(size)));
  return used;
}

static uint64_t key_word(struct item_key key, uint32_t index) {
  return load_word(address_of(key.words) + index * sizeof(uint64_t));
}

static uint32_t hash_of(struct item_key key) {
  uint64_t hash = key.kind;
  for (uint32_t i = 0; i < key.word_count; i++)
    hash = mix_hash(hash, key_word(key, i));
  return (uint32_t)hash;
}

static uint32_t search_chain(const struct recording *recording, uint32_t reference,
                             struct item_key key, uint32_t hash) {
  while (reference != 0) {
    const struct recorded_item *item = recording_at(recording, reference);
    bool is_equal =
        item->hash == hash && item->kind == key.kind && item->word_count == key.word_count;
    for (uint32_t i = 0; is_equal && i < key.word_count; i++)
      is_equal = item->key[i] == key_word(key, i);
    if (is_equal)
      break;
    reference = item->next;
  }
  return reference;
}

uint32_t recording_find(struct recording *recording, struct item_key key) {
  const uint32_t hash = hash_of(key);
  return search_chain(recording, recording->buckets[hash % RECORDING_BUCKETS], key, hash);
}

uint32_t recording_add(struct recording *recording, struct item_key key, bool *is_new) {
  *is_new = false;
  const uint32_t hash = hash_of(key);
  _Atomic uint32_t *bucket = &recording->buckets[hash % RECORDING_BUCKETS];
  uint32_t first = *bucket, found = search_chain(recording, first, key, hash);
  const uint32_t made =
      found == 0
          ? allocate(recording, sizeof(struct recorded_item) + key.word_count * sizeof(uint64_t))
          : 0;
  if (made == 0)
    return found;
  struct recorded_item *item = recording_at(recording, made);
  item->hash = hash;
  item->kind = key.kind & 0xff;
  item->word_count = key.word_count & 0xffffff;
  for (uint32_t i = 0; i < key.word_count; i++)
    ((volatile uint64_t *)item->key)[i] = key_word(key, i); /* Not a sanitizer's memcpy. */
  do {
    item->next = first;
    if ((*is_new = atomic_compare_exchange_strong(bucket, &first, made)))
      return made;
  } while ((found = search_chain(recording, first, key, hash)) == 0);
  return found;
}

/* In cache lines of its own. */
static uint32_t allocate_once(struct recording *recording, _Atomic uint32_t *place, size_t size) {
  uint32_t present = *place;
  if (LIKELY(present != 0))
    return present;
  const uint32_t line = units_for(CACHE_LINE_BYTES);
  const uint32_t made = (allocate(recording, size + 2 * CACHE_LINE_BYTES) + line - 1) / line * line;
  return made != 0 && atomic_compare_exchange_strong(place, &present, made) ? made : present;
}

struct tally *recording_tally(struct recording *recording, uint32_t reference) {
  struct recorded_item *item = recording_at(recording, reference);
  if (LOAD_RELAXED(item->tally.of[COUNT_THROWS]) < BUSY_COUNT)
    return &item->tally;
  const uint32_t table =
      allocate_once(recording, &item->stripes, RECORDING_STRIPES * sizeof(uint32_t));
  if (table == 0)
    return &item->tally;
  _Atomic uint32_t *stripes = recording_at(recording, table);
  const uint32_t stripe = allocate_once(
      recording, &stripes[(unsigned)sched_getcpu() % RECORDING_STRIPES], sizeof(struct tally));
  return stripe != 0 ? recording_at(recording, stripe) : &item->tally;
}
