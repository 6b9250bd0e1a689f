/* What compat/libunwind needs of the process's uncoil, beyond the public cursor. It is private, but
   two releases may meet here: any change to this file needs a new number in the table's name. */
#pragma once

#include <elf.h>
#include <ucontext.h>

#include "unwind/include/uncoil/trace.h"

struct procedure {
  uint64_t start, end;
  uint64_t lsda, personality;
  uint64_t args_size;    /* At the address that was asked about. */
  uint64_t offset_table; /* Its module's global offset table, or 0. */
  bool is_signal_trampoline;
};

struct loaded_file {
  const char *path; /* As the loader has it: perhaps relative, and empty for the program. */
  uint64_t bias;
  const Elf64_Phdr *headers;
  size_t header_count;
};

/* All are signal-safe. A cursor begins with its uncoil_registers. */
struct trace_services {
  /* uncoil_backtrace, guessing where there is no table. It comes first, for assembly to find. */
  int (*backtrace)(void **addresses, int capacity);
  /* Also fills in `saved_at`: the address where each register is saved, or 0. */
  void (*cursor_init)(uncoil_cursor *cursor, const ucontext_t *context, bool is_interrupted,
                      uint64_t *saved_at);
  /* uncoil_cursor_step, keeping `saved_at` up to date for the registers that are known. That of %rsp
     holds only in an interrupted frame. */
  uncoil_status (*cursor_step)(uncoil_cursor *cursor, uint64_t *saved_at);
  /* The same by the frame's unwind table, whatever is cached. */
  uncoil_status (*cursor_step_afresh)(uncoil_cursor *cursor, uint64_t *saved_at);
  /* Changes the cursor alone. Not for %rsp. */
  void (*cursor_set)(uncoil_cursor *cursor, uncoil_register number, uint64_t value);
  uncoil_status (*find_procedure)(uint64_t address, struct procedure *procedure);
  bool (*find_file)(uint64_t address, struct loaded_file *file);
  /* Drops what is cached about the addresses from `first` to `last`, inclusive. */
  void (*forget)(uint64_t first, uint64_t last);
  /* Gives up code that is registered with another libgcc_s: see locking_finder.h. */
  void (*shun_locks)(void);
};

extern const struct trace_services uncoil_private_trace_1;
