/* Short names for compiler extensions, and addresses as integers. */
#pragma once

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef PLAIN_PRIVATE_NAMES
#include "unwind/package/private_names.h"
#endif

/* An exported definition. Link-time optimisation cannot see that a version script wants it. */
#define PUBLIC __attribute__((visibility("default"), used))
/* On declarations of data, so that it is reached without the GOT. */
#define HIDDEN __attribute__((visibility("hidden")))
/* For what constructors and a first throw touch. It goes on pages that are touched anyway, since a
   page fault costs as much as twenty warm throws. */
#define START_UP_DATA __attribute__((section(".data")))
#define START_UP_CODE __attribute__((section(".text.startup")))
#define CALLED_FROM_ASSEMBLY __attribute__((used))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define COLD __attribute__((noinline, cold))
#define FORMATS(position) __attribute__((format(printf, position, (position) + 1)))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
/* The same instruction as atomic_load_explicit gives, but GCC spends no register on its address. */
#define LOAD_RELAXED(place) (*(const volatile __typeof__(atomic_load(&(place))) *)&(place))
#define STORE_RELAXED(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The smallest page. Larger ones are made of these, as far as reading goes. */
enum { PAGE_BYTES = 4096, CACHE_LINE_BYTES = 64 };

/* Addresses are integers, since they may belong to another process. These two cross over. */
ALWAYS_INLINE void *pointer_at(uint64_t address) {
  return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

ALWAYS_INLINE uint64_t address_of(const void *pointer) {
  return (uintptr_t)pointer;
}

ALWAYS_INLINE uint64_t load_word(uint64_t address) {
  uint64_t word;
  __builtin_memcpy(&word, pointer_at(address), sizeof word);
  return word;
}

ALWAYS_INLINE uint64_t load_int32(uint64_t address) {
  int32_t value;
  __builtin_memcpy(&value, pointer_at(address), sizeof value);
  return (uint64_t)(int64_t)value;
}

/* Not memcpy: a sanitizer's would take saved registers for memory out of bounds. */
ALWAYS_INLINE void load_bytes(uint64_t address, void *out, size_t size) {
  const volatile uint8_t *bytes = pointer_at(address);
  if (size == sizeof(uint64_t))
    __builtin_memcpy(out, pointer_at(address), sizeof(uint64_t));
  else
    for (size_t i = 0; i < size; i++)
      ((uint8_t *)out)[i] = bytes[i];
}

ALWAYS_INLINE uint64_t page_start(uint64_t address) {
  return address & ~(uint64_t)(PAGE_BYTES - 1);
}

/* A hash. Nearby addresses never collide, nor do those at a regular stride. A multiplicative hash is slower,
   and piles up on the near-regular spacing of functions made from one template. */
ALWAYS_INLINE uint32_t fold_address(uint64_t address, uint32_t bits) {
  return (uint32_t)(address ^ address >> bits) & ((UINT32_C(1) << bits) - 1);
}

/* Takes one more word into a hash. */
ALWAYS_INLINE uint64_t mix_hash(uint64_t hash, uint64_t word) {
  const __uint128_t product = (__uint128_t)(hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}
