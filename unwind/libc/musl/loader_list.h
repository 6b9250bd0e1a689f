/* The list of files that musl's loader keeps for debuggers, read without its lock.

   dl_iterate_phdr takes that lock between files, so in a signal handler it would wait for ever for
   the dlopen that was interrupted. Records are only added, at the end, and dlclose unloads nothing.
   The one exception is a dlopen that fails, which frees the records that it has added. */
#pragma once

#include <link.h>

#include "unwind/core/base/compiler.h"

/* How every version's record of a file begins. */
struct musl_record {
  struct link_map link;
  const Elf64_Phdr *headers;
  int32_t header_count;
};

/* The program's. Null in a static program, and until the loader has relocated every file. */
const struct musl_record *first_record(void);

/* The last record that is known to stay for good, as all before it do. Needs a first record. */
const struct musl_record *last_lasting_record(void);

/* Brings that up to date. False if that must wait for a dlopen that is under way. */
bool catch_up_with_loader(void);

static inline const struct musl_record *record_after(const struct musl_record *record) {
  return (const struct musl_record *)__atomic_load_n(&record->link.l_next, __ATOMIC_ACQUIRE);
}
