/* What the libunwind layers (compat/unw) need of the runtime, beyond the public cursor. It is private:
   a layer works only with the uncoil of its own version. */
#pragma once

#include "unwind/core/modules/module.h"

#include "unwind/trace/cursor.h"

struct procedure {
  uint64_t start, end;
  uint64_t lsda, personality;
  /* Of the table's row for the address that was asked about. Both are 0 if it has none. */
  uint64_t args_size, row_end;
  uint64_t module_base, offset_table; /* Where its module and that one's GOT are, or 0. */
  uncoil_fde_location fde;            /* Empty for a provider's code. */
  uint64_t fde_size;
  bool is_signal_trampoline;
};

/* All are signal-safe, but for the last three. A cursor begins with its uncoil_registers. */
struct trace_services {
  /* A layer calls this as it starts. It ends the process if the versions differ, so it must be the
     first in every version. From then on no libgcc_s is asked about code: see others.h. */
  void (*attach)(const char *version);
  /* uncoil_backtrace, guessing where there is no table. */
  int (*backtrace)(void **addresses, int capacity);

  /* Also fills in `saved_at`: the address where each register is saved, or 0. */
  void (*cursor_init)(uncoil_cursor *cursor, const ucontext_t *context, bool is_interrupted,
                      uint64_t *saved_at);
  /* uncoil_cursor_step, keeping `saved_at` up to date for the registers that are known. That of the
     stack pointer holds only in an interrupted frame. */
  uncoil_status (*cursor_step)(uncoil_cursor *cursor, uint64_t *saved_at);
  /* The same by the frame's unwind table, whatever is cached. */
  uncoil_status (*cursor_step_afresh)(uncoil_cursor *cursor, uint64_t *saved_at);
  /* Changes the cursor alone. */
  void (*cursor_set)(uncoil_cursor *cursor, uncoil_register number, uint64_t value);
  /* Whether the next step needs no guess. */
  bool (*cursor_has_table)(const uncoil_cursor *cursor);
  /* A bookmark that has nothing but registers starts a walk at them. */
  void (*cursor_save)(const uncoil_cursor *cursor, struct cursor_bookmark *bookmark);
  void (*cursor_restore)(uncoil_cursor *cursor, const struct cursor_bookmark *bookmark);

  uncoil_status (*find_procedure)(uint64_t address, struct procedure *procedure);
  /* The same by one .eh_frame_hdr, which need not be a module's. */
  uncoil_status (*find_procedure_in)(uint64_t header, uint64_t header_size, uint64_t address,
                                     struct procedure *procedure);
  bool (*find_file)(uint64_t address, struct module *module);
  /* False if the memory cannot be read. */
  bool (*read)(uint64_t address, void *out, size_t size);
  /* Drops all that is cached. */
  void (*forget)(void);

  /* Registered code, one FDE at a time. */
  void (*add_fde)(const void *fde);
  void (*remove_fde)(const void *fde);
  void (*visit_fdes)(void (*visit)(uint64_t start, uint64_t end, uint64_t fde, uint64_t table));
};

_Static_assert(offsetof(struct trace_services, backtrace) == 8, "unw_backtrace is in assembly");

extern const struct trace_services uncoil_private_trace;
