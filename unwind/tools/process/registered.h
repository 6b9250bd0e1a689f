/* Code that a process has registered at run time, read from its memory. A note leads to the index
   (unwind/core/registry/code_index.h) of each copy of the unwinder that the process has. */
#pragma once

#include "unwind/core/registry/registry.h"
#include "unwind/tools/process/process.h"

/* The pointers in `code` are the process's. */
struct registered {
  enum code_kind kind;
  struct code code;
};

/* Chooses among overlapping entries as the process itself would. */
bool registered_find(uncoil_process *process, uint64_t address, struct registered *found);

/* Null if it has none. Valid until the next call. */
const char *registered_name(uncoil_process *process, const struct registered *found);

/* Copies the FDE and its CIE, which last until the next call. A provider has none:
   UNCOIL_PROVIDER_FAILED. */
uncoil_status registered_fde(uncoil_process *process, const struct registered *found,
                             uncoil_fde_location *location);

/* Turns the registers of a provider's frame into its caller's, by its chain of contexts. UNCOIL_OK,
   UNCOIL_END_OF_STACK, or UNCOIL_PROVIDER_FAILED if it has only callbacks or the frame no context. */
uncoil_status registered_step(uncoil_process *process, const struct registered *found,
                              const struct memory *memory, uncoil_registers *registers);

/* As registered_name, unless a chain has a name for this frame. */
const char *registered_frame_name(uncoil_process *process, const struct registered *found,
                                  const uncoil_registers *registers);
