/* What describes a frame's code, in this process or another, and the uncached step by that. It is an FDE,
   a JIT's provider, or instructions that prove where the caller is: the signal trampoline, the middle of
   libc's clone, and stubs that only jump. */
#pragma once

#include "unwind/arch/code.h"
#include "unwind/core/site/lookup.h"

/* The code of the process that is being unwound. */
struct program {
  struct memory code; /* Its data too: a stub jumps through the GOT. */
  /* As lookup_code. The FDE's bytes must last until the next call. */
  uncoil_status (*find_fde)(struct program *self, const uncoil_registers *frame, struct fde *fde);
  /* As a frame_provider's step, for the frame that find_fde was last asked about. */
  uncoil_status (*provide)(struct program *self, uncoil_registers *registers,
                           const struct memory *stack);
};

/* `saved_at` is as for caller_by_table. UNCOIL_NO_TABLE if nothing describes the frame. */
uncoil_status caller_in(struct program *program, const uncoil_registers *frame,
                        const struct memory *stack, struct caller *caller, uint64_t *saved_at);

/* The cases of that which have no FDE. */
uncoil_status caller_by_provider(struct program *program, const uncoil_registers *frame,
                                 const struct memory *stack, struct caller *caller);
uncoil_status caller_of_stub(struct program *program, const uncoil_registers *frame,
                             const struct memory *stack, struct caller *caller);
uncoil_status caller_of_signal(const uncoil_registers *frame, const struct memory *stack,
                               struct caller *caller, uint64_t *saved_at);

/* The kernel's "return address" follows no call, so the byte before a trampoline may well be the
   last of some other function, whose FDE a lookup then finds. */
static inline bool is_trampoline_after(const struct fde *fde, uint64_t pc,
                                       const struct memory *code) {
  return pc == fde->end && !follows_direct_call(code, pc) && is_signal_trampoline(code, pc);
}

/* ---- This process. Its code is read where it is, even when the stack is a sample. */

struct local_program {
  struct program program;
  struct open_module *open;
  struct origin origin; /* Of what find_fde last found. */
  uint64_t page_read;   /* The last of code, or 0. Outside modules, each new one takes a probe. */
};

/* lookup_code, unless an interposer knows better or the frame is the signal trampoline's. */
uncoil_status local_find_fde(struct program *self, const uncoil_registers *frame, struct fde *fde);

bool local_read(void *page_read, uint64_t address, void *out, size_t size);
uncoil_status local_provide(struct program *self, uncoil_registers *registers,
                            const struct memory *stack);

ALWAYS_INLINE struct program *local_program(struct local_program *local, struct open_module *open) {
  local->program = (struct program){{local_read, &local->page_read}, local_find_fde, local_provide};
  local->open = open;
  local->page_read = 0;
  return &local->program;
}

/* Whether a return address that no table covers points at anything at all. */
bool local_address_is_mapped(uint64_t address);
