/* An excerpt is an LSDA with one entry of another's call-site table, and the handlers and types that
   it leads to. At that entry's addresses a stock personality gives the same answers from either,
   but has nothing to search. Its pointers are absolute, so it can be put anywhere. Pure. */
#pragma once

#include "personality/lsda/lsda.h"

enum { EXCERPT_MAX_ACTIONS = 14, EXCERPT_MAX_TYPES = 16 };

struct excerpt {
  struct __attribute__((packed)) {
    uint8_t base_encoding, type_encoding;
    uint8_t types_offset[2];
    uint8_t call_site_encoding, call_sites_size;
    uint32_t start, length, landing_pad;
    uint8_t first_action;
  } head;
  /* Two bytes for each action. Then, at a multiple of 8 from the head, a word for each type. */
  uint8_t rest[2 * EXCERPT_MAX_ACTIONS + 1 + sizeof(uint64_t) * EXCERPT_MAX_TYPES];
};

/* Returns how many bytes it filled in, a multiple of 8. Returns 0 for a site that has too many
   handlers or an exception specification, or whose tables are malformed. */
size_t excerpt_write(const struct dwarf_section *section, const struct lsda *lsda,
                     const struct call_site *site, struct excerpt *excerpt);
