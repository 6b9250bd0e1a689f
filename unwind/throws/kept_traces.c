/* A trace must last exactly as long as its exception, whose address will be used again. So the
   exception's destructor is replaced by one that frees the trace and calls the original. That also
   marks the exception: a rethrow finds the mark, and leaves the first trace alone. */
#include "unwind/throws/watchers.h"

#include "unwind/core/base/settings.h"
#include "unwind/core/base/system.h"
#include "unwind/include/uncoil/throws.h"

enum { TRACE_COUNT = 1 << 15, TRACE_WAYS = 64, TRACE_FRAMES = 128, BEING_WRITTEN = 1 };

struct kept_trace {
  uint64_t destructor, count;
  uint64_t frames[1 + TRACE_FRAMES + OWN_FRAMES];
};

/* An owner is 0, BEING_WRITTEN or a thrown object's address. The thrower takes it by
   compare-and-swap and publishes it by a store; the object's destruction gives it back. */
static struct trace_table {
  _Atomic uint64_t owners[TRACE_COUNT];
  struct kept_trace traces[TRACE_COUNT];
} * _Atomic table START_UP_DATA;

START_UP_CODE bool kept_traces_are_on(void) {
  return table != NULL;
}

PUBLIC bool uncoil_keep_throw_traces(void) {
  struct trace_table *none = NULL,
                     *made = table == NULL && flights_prepare() ? system_map(sizeof *made) : NULL;
  if (made != NULL && !atomic_compare_exchange_strong(&table, &none, made))
    system_unmap(made, sizeof *made);
  if (table != NULL)
    settings |= SETTING_WATCH;
  return table != NULL;
}

static _Atomic uint64_t *owner_at(uint64_t object, size_t way) {
  return &table->owners[(mix_hash(0, object) + way) % TRACE_COUNT];
}

static struct kept_trace *trace_for(const _Atomic uint64_t *owner) {
  return &table->traces[owner - table->owners];
}

static _Atomic uint64_t *find_owner(uint64_t object) {
  for (size_t way = 0; way < TRACE_WAYS; way++)
    if (*owner_at(object, way) == object)
      return owner_at(object, way);
  return NULL;
}

static void destroy_thrown_object(void *object) {
  _Atomic uint64_t *owner = find_owner(address_of(object));
  if (owner == NULL)
    return;
  void (*const destructor)(void *) = (void (*)(void *))trace_for(owner)->destructor;
  atomic_store_explicit(owner, 0, memory_order_release);
  if (destructor != NULL)
    destructor(object);
}

static _Atomic uint64_t *claim_owner(uint64_t object) {
  for (size_t way = 0; way < TRACE_WAYS; way++) {
    _Atomic uint64_t *owner = owner_at(object, way);
    uint64_t present = *owner;
    if (present == 0 && atomic_compare_exchange_strong(owner, &present, BEING_WRITTEN))
      return owner;
  }
  return NULL;
}

void kept_traces_begin(const struct flight *flight) {
  if (table == NULL || flight->thrown.object == 0)
    return;
  _Atomic uint64_t *its_destructor = (_Atomic uint64_t *)&flight->thrown.first_header->destructor;
  uint64_t destructor = *its_destructor;
  _Atomic uint64_t *owner =
      destructor != (uintptr_t)destroy_thrown_object ? claim_owner(flight->thrown.object) : NULL;
  if (owner == NULL)
    return;
  struct kept_trace *trace = trace_for(owner);
  trace->count =
      take_throw_stack(flight->thrower, trace->frames, COUNT_OF(trace->frames), &(bool){false});
  trace->destructor = destructor;
  /* Two threads may both be first to throw what std::make_exception_ptr made. */
  const bool is_first =
      atomic_compare_exchange_strong(its_destructor, &destructor, (uintptr_t)destroy_thrown_object);
  atomic_store_explicit(owner, is_first ? flight->thrown.object : 0, memory_order_release);
}

PUBLIC int uncoil_throw_trace_of(const void *thrown_object, void **addresses, int capacity) {
  if (table == NULL || addresses == NULL)
    return 0;
  /* GCC before 14 may call std::terminate without making the exception the current one. */
  const struct flight *flight = thrown_object == NULL ? flight_before(UINT64_MAX, false) : NULL;
  const uint64_t object = flight != NULL ? flight->thrown.object : address_of(thrown_object);
  const _Atomic uint64_t *owner = object != 0 ? find_owner(object) : NULL;
  if (owner == NULL)
    return 0;
  /* The first frame is the runtime's __cxa_throw. */
  const struct kept_trace *trace = trace_for(owner);
  int count = 0;
  for (; count < capacity && count < TRACE_FRAMES && (uint64_t)count + 1 < trace->count; count++)
    addresses[count] = pointer_at(trace->frames[count + 1]);
  return count;
}
