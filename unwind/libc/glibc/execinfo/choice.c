/* Where backtrace() goes. glibc's also loads the unwinder that cancellation needs, and programs call
   it early for that; and other libraries define the name too. So the first call looks for whichever
   would have run without uncoil. */
#include "unwind/libc/glibc/loader_survey.h"
#include "unwind/trace/capture.h"

/* glibc's own, under a name that nobody replaces. */
extern int __backtrace(void **addresses, int capacity);

CALLED_FROM_ASSEMBLY _Atomic uint64_t chosen_backtrace;
uint64_t choose_backtrace(void);

/* The first definition after this copy's that is neither libc's nor another uncoil's, or 0. */
static uint64_t other_backtrace(void) {
  bool is_past_self = false;
  for (struct start_up_list at = start_up_first(); at.link != NULL; at = start_up_next(at)) {
    struct module module;
    if (!module_find(address_of(at.link->l_ld), &module))
      continue;
    is_past_self |= module_segment(&module, address_of(&chosen_backtrace)) != NULL;
    const uint64_t other = is_past_self ? definition_at(at, "backtrace") : 0;
    if (other != 0 && module_segment(&module, (uintptr_t)__backtrace) == NULL &&
        !module_is_marked_uncoil(&module))
      return other;
  }
  return 0;
}

CALLED_FROM_ASSEMBLY uint64_t choose_backtrace(void) {
  uint64_t chosen = other_backtrace();
  if (chosen == 0) {
    __backtrace(&(void *){NULL}, 1);
    chosen = (uintptr_t)backtrace_by_tables;
  }
  STORE_RELAXED(chosen_backtrace, chosen);
  return chosen;
}
