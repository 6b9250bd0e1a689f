/* What a landing leaves for the _Unwind_Resume at the end of its pad: where the pad's own library
   is. That cannot be unloaded while the pad runs, so Resume may read its build id again without
   asking the loader, which costs more than all else that Resume does.

   Every landing overwrites this and Resume uses it up, so it counts only for the same exception, in
   the same frame and library. A nested throw or a signal handler's can only make it fail to match. */
#pragma once

#include "unwind/core/abi/context.h"

struct handover {
  struct cached_row *_Atomic row; /* The landing's, or null: a guess at Resume's next two rows. */
  _Atomic uint64_t ticket;        /* 0, or the exception and the pad's %rsp. */
  _Atomic uint64_t place;         /* As in struct stamp_memo. */
};

extern HIDDEN _Thread_local struct handover handover INITIAL_EXEC;

ALWAYS_INLINE uint64_t handover_ticket(const struct exception *exception, uint64_t sp) {
  return address_of(exception) << 20 ^ sp;
}

/* `exception` is null if no Resume is to follow. */
ALWAYS_INLINE void handover_leave(const struct walk *walk, const struct exception *exception,
                                  uint64_t sp) {
  atomic_store_explicit(&handover.row, walk->row.cached, memory_order_relaxed);
  uint64_t ticket = 0;
  if (UNLIKELY(walk->memo.place != 0) && exception != NULL &&
      place_holds(walk->memo.place, walk->registers.value[UNCOIL_RIP])) {
    atomic_store_explicit(&handover.place, walk->memo.place, memory_order_relaxed);
    ticket = handover_ticket(exception, sp + walk->row.args_size);
  }
  atomic_store_explicit(&handover.ticket, ticket, memory_order_release);
}

ALWAYS_INLINE void handover_take(struct walk *walk, const struct exception *exception,
                                 struct position at) {
  const uint64_t ticket = atomic_load_explicit(&handover.ticket, memory_order_acquire);
  if (LIKELY(ticket == 0))
    return;
  const uint64_t place = atomic_load_explicit(&handover.place, memory_order_relaxed);
  atomic_store_explicit(&handover.ticket, 0, memory_order_relaxed);
  if (ticket == handover_ticket(exception, at.sp) && place_holds(place, at.key))
    stamp_memo_adopt(&walk->memo, place);
}
