/* What the registry holds for a built function or a provider. Other processes read this, so a
   change that would mislead them takes a new NOTE_CODE_INDEX.

   A record is the `readable_after` bytes at `data`:

     CODE_BUILT      FDE | zero length, for other unwinders | call-site table, if any | name
                     | what GDB is shown, if anything
     CODE_PROVIDER   the callbacks | the chain, if any | name

   `owner` points to the name, which ends in a zero byte. An FDE is in .eh_frame's format, with
   pointers that are absolute or pc-relative. Its CIE is shared, and lies in the `readable_before`
   bytes before it, which are fewer than 256 KiB. */
#pragma once

#include "unwind/core/registry/registry.h"
#include "unwind/jit/chain.h"

/* How many bytes may be read at `owner`. The name and its zero are within them. */
static inline uint64_t record_name_room(const struct code *code) {
  return address_of(code->data) + code->readable_after - address_of(code->owner);
}

struct provider_record {
  struct frame_provider base;
  uncoil_provider provider; /* All zeros if there is a chain. */
  struct chain chain;       /* A provider with callbacks has its name here instead. */
};

_Static_assert(offsetof(struct provider_record, chain) == 40, "CHAIN_OFFSET in uncoil-gdb.py");

/* Where a provider's chain is, or 0 if it has callbacks. */
static inline uint64_t provider_chain_address(const struct code *code) {
  return address_of(code->owner) - address_of(code->data) == sizeof(struct provider_record)
             ? address_of(code->data) + offsetof(struct provider_record, chain)
             : 0;
}
