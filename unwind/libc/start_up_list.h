/* The files that were certainly loaded with the program, in the loader's order. Their records are
   never freed, so the list is followed without its lock. */
#pragma once

#include <link.h>

#include "unwind/core/modules/dynamic.h"

/* A null link ends it. A static program has none. */
struct start_up_list {
  const struct link_map *link;
  uint64_t loader_bias;
};

/* These two are in the C library's folder. */
struct start_up_list start_up_first(void);
struct start_up_list start_up_next(struct start_up_list list);

#ifdef _GNU_SOURCE
/* A module of any kind, as dl_iterate_phdr gives it. It still needs module_complete. */
static inline struct module module_of_info(const struct dl_phdr_info *info) {
  return (struct module){.bias = info->dlpi_addr,
                         .headers = info->dlpi_phdr,
                         .header_count = info->dlpi_phnum,
                         .path = info->dlpi_name};
}
#endif

/* Where one of those files defines `name`, or 0. */
static inline uint64_t definition_at(struct start_up_list at, const char *name) {
  return dynamic_definition((struct dynamic){at.link->l_ld, at.link->l_addr}, name);
}

/* The first definition in them, as the loader would bind it, or 0. */
static inline uint64_t start_up_definition(const char *name) {
  uint64_t address = 0;
  for (struct start_up_list at = start_up_first(); at.link != NULL && address == 0;
       at = start_up_next(at))
    address = definition_at(at, name);
  return address;
}
