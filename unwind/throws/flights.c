#include "unwind/throws/flights.h"

#include "personality/predict/cxx_exception.h"
#include "unwind/core/base/system.h"

enum { FLIGHT_COUNT = 2048, FLIGHT_PROBES = 16, STACK_BITS = 20 };

/* An owner is 0 or an exception's address, and changes by compare-and-swap (acquire and release).
   Each has a cache line, which only the thread that throws there writes. */
static struct flight_table {
  struct flight_claim {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t owner;
    _Atomic uint64_t tick;
    _Atomic uint64_t origin; /* An origin_tag and a stack. Relaxed: it is true by itself. */
  } claims[FLIGHT_COUNT];
  struct flight flights[FLIGHT_COUNT];
} * table;

bool flights_prepare(void) {
  return (table = system_map(sizeof *table)) != NULL;
}

static size_t slot_at(const struct exception *exception, size_t probe) {
  return (mix_hash(0, address_of(exception)) + probe) % FLIGHT_COUNT;
}

static struct flight_claim *claim_of(const struct exception *exception) {
  for (size_t probe = 0; probe < FLIGHT_PROBES; probe++)
    if (table->claims[slot_at(exception, probe)].owner == address_of(exception))
      return &table->claims[slot_at(exception, probe)];
  return NULL;
}

struct flight *flight_of(const struct exception *exception) {
  const struct flight_claim *claim = claim_of(exception);
  return claim != NULL ? &table->flights[claim - table->claims] : NULL;
}

void flight_end(const struct exception *exception) {
  struct flight_claim *claim = claim_of(exception);
  if (claim != NULL)
    atomic_store_explicit(&claim->owner, 0, memory_order_release);
}

/* An abandoned flight of the same address may remain further on, until it is the oldest. */
struct flight *flight_begin(const struct exception *exception) {
  for (;;) {
    struct flight_claim *chosen = NULL;
    uint64_t owner = 0;
    for (size_t probe = 0; probe < FLIGHT_PROBES; probe++) {
      struct flight_claim *claim = &table->claims[slot_at(exception, probe)];
      const uint64_t its_owner = claim->owner;
      const bool is_free = its_owner == 0 || its_owner == address_of(exception);
      if (is_free || chosen == NULL || claim->tick < chosen->tick) {
        chosen = claim;
        owner = its_owner;
      }
      if (is_free)
        break;
    }
    STORE_RELAXED(chosen->tick, current_tick());
    if (atomic_compare_exchange_strong(&chosen->owner, &owner, address_of(exception)))
      return &table->flights[chosen - table->claims];
  }
}

/* The header that was made with the object. std::rethrow_exception throws another. */
static const struct exception *primary_of(const struct exception *exception) {
  return pointer_at(cxx_thrown_object(exception) - UNWIND_HEADER_BYTES);
}

static uint64_t origin_tag(const struct exception *primary) {
  return address_of(primary) / 16 << STACK_BITS;
}

/* The runtimes zero a new header, and phase 1 leaves a target in one that it finds a handler for. */
void flight_note_origin(const struct exception *exception, uint32_t stack) {
  const struct exception *primary = cxx_is_native(exception) ? primary_of(exception) : NULL;
  if (primary != NULL && primary->target == 0)
    atomic_store_explicit(&table->claims[slot_at(primary, 0)].origin, origin_tag(primary) | stack,
                          memory_order_relaxed);
}

uint32_t flight_origin(const struct exception *exception) {
  if (!cxx_is_native(exception))
    return 0;
  const struct exception *primary = primary_of(exception);
  const uint64_t stack = table->claims[slot_at(primary, 0)].origin ^ origin_tag(primary);
  return stack >> STACK_BITS == 0 ? (uint32_t)stack : 0;
}
