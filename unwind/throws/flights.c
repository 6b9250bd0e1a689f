#include "unwind/throws/flights.h"

#include <sys/syscall.h>

#include "unwind/core/base/system.h"

enum { FLIGHT_COUNT = 2048, FLIGHT_WAYS = 16 };

/* An owner is 0 or an exception's address, and changes by compare-and-swap (acquire and release).
   Each has a cache line, which only the thread that throws there writes. */
static struct flight_table {
  struct flight_claim {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t owner;
    _Atomic uint64_t tick;
    _Atomic uint64_t origin; /* An origin_key and a path. Relaxed: it is true by itself. */
  } claims[FLIGHT_COUNT];
  struct flight flights[FLIGHT_COUNT];
} * _Atomic table START_UP_DATA;
static _Atomic bool has_begun_any;

bool flights_prepare(void) {
  struct flight_table *none = NULL, *made = table == NULL ? system_map(sizeof *made) : NULL;
  if (made != NULL && !atomic_compare_exchange_strong(&table, &none, made))
    system_unmap(made, sizeof *made);
  return table != NULL;
}

static struct flight_claim *claim_at(uint64_t address, size_t way) {
  return &table->claims[(mix_hash(0, address) + way) % FLIGHT_COUNT];
}

/* The first that is free or the exception's; or else the oldest. */
static struct flight_claim *best_claim(const struct exception *exception, uint64_t *owner) {
  struct flight_claim *chosen = NULL;
  for (size_t way = 0; way < FLIGHT_WAYS; way++) {
    struct flight_claim *claim = claim_at(address_of(exception), way);
    const uint64_t its_owner = claim->owner;
    const bool is_free = its_owner == 0 || its_owner == address_of(exception);
    if (is_free || chosen == NULL || claim->tick < chosen->tick) {
      chosen = claim;
      *owner = its_owner;
    }
    if (is_free)
      break;
  }
  return chosen;
}

struct flight *flight_of(const struct exception *exception) {
  for (size_t way = 0; table != NULL && way < FLIGHT_WAYS; way++)
    if (claim_at(address_of(exception), way)->owner == address_of(exception))
      return &table->flights[claim_at(address_of(exception), way) - table->claims];
  return NULL;
}

void flight_end(struct flight *flight) {
  flight->exception = NULL;
  atomic_store_explicit(&table->claims[flight - table->flights].owner, 0, memory_order_release);
}

/* An abandoned flight of the same address may remain further on, until it is the oldest. */
struct flight *flight_begin(const struct exception *exception, uint64_t thrower) {
  if (table == NULL)
    return NULL;
  const uint64_t tick = cpu_tick();
  struct flight_claim *claim;
  uint64_t owner = 0;
  if (!LOAD_RELAXED(has_begun_any))
    has_begun_any = true;
  do {
    claim = best_claim(exception, &owner);
    STORE_RELAXED(claim->tick, tick);
  } while (!atomic_compare_exchange_strong(&claim->owner, &owner, address_of(exception)));
  struct flight *flight = &table->flights[claim - table->claims];
  struct thrown *thrown = &flight->thrown;
  if (!thrown_find(exception, thrown))
    thrown->object = 0;
  /* The runtimes zero a new header. A search leaves a target in it, and a handler counts itself. */
  flight->is_first_throw = thrown->object != 0 && thrown_first_exception(thrown)->target == 0 &&
                           thrown->first_header->found.handler_count == 0;
  const bool is_thrown_again = flight->exception == exception && !flight->is_first_throw &&
                               flight->class == exception->class &&
                               flight->target == exception->target;
  flight->earlier = is_thrown_again ? flight->progress : (struct throw_progress){0};
  flight->progress = (struct throw_progress){0};
  flight->exception = exception;
  flight->class = exception->class;
  flight->target = exception->target;
  flight->thread = thread_pointer();
  flight->tick = tick;
  flight->thrower = thrower;
  flight->asked_ip = 0;
  flight->thread_id = flight->questions = 0;
  flight->is_searching = true;
  return flight;
}

/* libstdc++ ends a handler by _Unwind_DeleteException, and libc++abi by counting it down. A new
   thread may have the thread pointer of one that was cancelled. */
static bool is_live(const struct flight *flight) {
  const struct exception *exception = flight->exception;
  const uint64_t start =
      flight->thrown.object != 0 ? address_of(flight->thrown.header) : address_of(exception);
  if (exception == NULL || flight_of(exception) != flight ||
      (flight->thread_id != 0 && flight->thread_id != system_call(SYS_gettid, 0, 0, 0, 0, 0)) ||
      !system_range_is_readable(start, address_of(exception + 1) - start) ||
      exception->class != flight->class || exception->target != flight->target)
    return false;
  return !flight->progress.has_landed || flight->thrown.header->found.handler_count != 0;
}

struct flight *flight_before(uint64_t tick, bool may_have_landed) {
  struct flight *newest = NULL;
  for (size_t i = 0; has_begun_any && i < FLIGHT_COUNT; i++) {
    struct flight *flight = &table->flights[i];
    if (table->claims[i].owner != 0 && flight->thread == thread_pointer() && flight->tick < tick &&
        (may_have_landed || !flight->progress.has_landed) &&
        (newest == NULL || flight->tick > newest->tick) && is_live(flight))
      newest = flight;
  }
  return newest;
}

static uint64_t origin_key(uint64_t object) {
  return object / 16 << REFERENCE_BITS;
}

void flight_note_origin(const struct flight *flight) {
  const uint64_t object = flight->thrown.object;
  if (flight->is_first_throw)
    STORE_RELAXED(claim_at(object - UNWIND_HEADER_BYTES, 0)->origin,
                  origin_key(object) | flight->progress.path);
}

uint32_t flight_origin(const struct flight *flight) {
  const uint64_t object = flight->thrown.object;
  if (object == 0 || flight->is_first_throw)
    return 0;
  const uint64_t path = claim_at(object - UNWIND_HEADER_BYTES, 0)->origin ^ origin_key(object);
  return path >> REFERENCE_BITS == 0 ? (uint32_t)path : 0;
}
