/* What the dynamic loader's records hold beyond <link.h>: each module's program headers, and the
   number that it gives each load. Their places differ between versions of glibc, so they are found
   in the running process, and not used unless exactly one place fits. Takes no lock. */
#pragma once

#include "unwind/libc/start_up_list.h"

/* glibc's struct dl_find_object, which older headers lack. */
struct found_object {
  uint64_t flags, start, end;
  const struct link_map *link;
  uint64_t frames_header;
  uint64_t reserved[7];
};

typedef int object_finder(uint64_t address, struct found_object *found);

/* _dl_find_object, or null. A program may define its own, and make up the records that it gives. */
extern HIDDEN object_finder *const loader_find_object;

/* glibc's own. Set before a survey that has a `headers_word` and `has_finder`. */
extern HIDDEN object_finder *_Atomic libc_find_object;

struct loader {
  _Alignas(8) uint8_t is_surveyed;
  uint8_t has_finder;
  uint8_t headers_word;    /* In a link_map: the headers, the entry point, their count. Or 0. */
  uint8_t serial_word;     /* In a link_map: how many loads came before. Or 0. */
  uint32_t last_permanent; /* No module with this serial number or less can be unloaded. */
};

/* Zeros, or the one answer that every survey gives. */
extern HIDDEN _Atomic struct loader loader_surveyed;

struct loader loader_survey(void);

ALWAYS_INLINE struct loader loader_facts(void) {
  const struct loader loader = atomic_load_explicit(&loader_surveyed, memory_order_acquire);
  return LIKELY(loader.is_surveyed != 0) ? loader : loader_survey();
}

/* From locked_list.c. All modules share one number there, which changes at any load or unload. */
bool locked_list_find(uint64_t address, struct module *module);
uint64_t locked_list_load_number(void);

ALWAYS_INLINE uint64_t link_word(const struct link_map *link, uint32_t index) {
  return load_word(address_of(link) + index * sizeof(uint64_t));
}
