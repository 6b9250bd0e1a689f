#include "unwind/core/registry/registry.h"

#include <pthread.h>

#include "unwind/core/modules/module.h"
#include "unwind/core/registry/code_index.h"

/* Every walk reads it, so it shares its line with nothing that registering writes. */
_Alignas(CACHE_LINE_BYTES) _Atomic uint64_t registry_epoch;

static _Alignas(CACHE_LINE_BYTES) struct {
  pthread_mutex_t lock;
  pthread_once_t fork_handlers;
  /* The thread that holds the lock across fork, or null. Its other fork handlers may register. */
  void *_Atomic forking_thread;
  uint64_t last_stamp, last_age;
  /* All that was ever registered lies between these. JITs mostly add code outside. */
  uint64_t lowest, highest;
} writer = {
    .lock = PTHREAD_MUTEX_INITIALIZER, .fork_handlers = PTHREAD_ONCE_INIT, .lowest = UINT64_MAX};

struct best_match {
  uint64_t address;
  uint64_t rank; /* 0 until something is found. */
  struct found_code *found;
};

static void consider(struct code_entry *entry, void *data) {
  struct best_match *best = data;
  struct found_code copy = {.entry = entry};
  uint64_t age;
  do {
    copy.stamp = atomic_load_explicit(&entry->stamp, memory_order_acquire);
    copy.code = entry->code;
    age = entry->age;
    atomic_thread_fence(memory_order_acquire);
  } while (atomic_load_explicit(&entry->stamp, memory_order_relaxed) != copy.stamp);
  const uint64_t rank = age | (uint64_t)(code_kind_of(copy.stamp) == CODE_PROVIDER) << 63;
  if (copy.stamp != 0 && rank > best->rank && best->address >= copy.code.start &&
      best->address < copy.code.end) {
    best->rank = rank;
    *best->found = copy;
  }
}

bool registry_find(uint64_t address, struct found_code *found) {
  if (atomic_load_explicit(&code_index.root, memory_order_acquire) == 0)
    return false;
  struct best_match best;
  do
    best = (struct best_match){address, 0, found};
  while (!code_index_visit(address, address + 1, consider, &best));
  return best.rank != 0;
}

static void before_fork(void) {
  pthread_mutex_lock(&writer.lock);
  atomic_store_explicit(&writer.forking_thread, __builtin_thread_pointer(), memory_order_relaxed);
}

static void after_fork(void) {
  atomic_store_explicit(&writer.forking_thread, NULL, memory_order_relaxed);
  pthread_mutex_unlock(&writer.lock);
}

/* What pthread_atfork calls (LSB). That itself comes from an object without the CET note. */
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *dso);
extern HIDDEN void *__dso_handle;

static START_UP_CODE void install_fork_handlers(void) {
  __register_atfork(before_fork, after_fork, after_fork, __dso_handle);
}

/* Early, so that fork takes our lock after any that a JIT holds while it registers. */
__attribute__((constructor(101))) static void prepare_for_fork(void) {
  pthread_once(&writer.fork_handlers, install_fork_handlers);
}

static bool is_forking(void) {
  return atomic_load_explicit(&writer.forking_thread, memory_order_relaxed) ==
         __builtin_thread_pointer();
}

void registry_lock(void) {
  prepare_for_fork();
  if (!is_forking())
    pthread_mutex_lock(&writer.lock);
}

void registry_unlock(void) {
  if (!is_forking())
    pthread_mutex_unlock(&writer.lock);
}

void registry_visit_overlaps(uint64_t start, uint64_t end,
                             void (*visit)(struct code_entry *, void *), void *data) {
  if (start < writer.highest && end > writer.lowest)
    code_index_visit(start, end, visit, data);
}

static void note_overlap(struct code_entry *entry, void *overlaps) {
  (void)entry;
  *(bool *)overlaps = true;
}

bool registry_overlaps(uint64_t start, uint64_t end) {
  bool overlaps = false;
  registry_visit_overlaps(start, end, note_overlap, &overlaps);
  return overlaps;
}

static void set_stamp(struct code_entry *entry, enum code_kind kind) {
  atomic_store_explicit(&entry->stamp, ++writer.last_stamp << 2 | kind, memory_order_release);
}

/* Rows cached from older code in the range must give way to the new. */
static void renew_stamp(struct code_entry *entry, void *newest) {
  if (entry != newest)
    set_stamp(entry, code_kind_of(atomic_load_explicit(&entry->stamp, memory_order_relaxed)));
}

static bool is_module_code(uint64_t address) {
  struct module module;
  return module_span_at(address).base != 0 && module_find(address, &module) &&
         module_has_code_at(&module, address);
}

struct code_entry *registry_add(enum code_kind kind, const struct code *code) {
  struct code_entry *entry = code_index_new_entry();
  if (entry == NULL)
    return NULL;
  entry->code = *code;
  entry->next = 0;
  entry->age = ++writer.last_age;
  set_stamp(entry, kind);
  code_index_insert(entry);
  /* After inserting: a reader who sees a new stamp or epoch also finds the new entry. */
  registry_visit_overlaps(code->start, code->end, renew_stamp, entry);
  writer.lowest = code->start < writer.lowest ? code->start : writer.lowest;
  writer.highest = code->end > writer.highest ? code->end : writer.highest;
  if (is_module_code(code->start) ||
      (page_start(code->start) != page_start(code->end - 1) && is_module_code(code->end - 1)))
    atomic_fetch_add(&registry_epoch, 1);
  return entry;
}

void registry_remove(struct code_entry *entry) {
  atomic_store_explicit(&entry->stamp, 0, memory_order_relaxed);
  atomic_thread_fence(memory_order_release);
  code_index_remove(entry);
}
