/* A provider's chain of saved contexts as the registry holds it, and how to follow one in any
   memory. What is followed may be damaged, and so may the description if it is another process's. */
#pragma once

#include "unwind/core/base/memory.h"
#include "unwind/core/dwarf/frame.h"
#include "unwind/include/uncoil/jit.h"

struct chain {
  /* A variable's address, its distance from the thread pointer, or a register's number. */
  uint64_t root;
  uint32_t root_kind; /* An uncoil_chain_root. */
  uint32_t key_register;
  uncoil_pointer_path to_newest, to_name;
  int32_t previous, key;
  uint32_t saved; /* A bit for each register that a context holds. */
  int32_t saved_at[UNCOIL_REGISTER_COUNT];
};

_Static_assert(offsetof(struct chain, root_kind) == 8 &&
                   offsetof(struct chain, key_register) == 12 &&
                   offsetof(struct chain, to_newest) == 16 &&
                   offsetof(struct chain, to_name) == 32 &&
                   offsetof(struct chain, previous) == 48 && offsetof(struct chain, key) == 52 &&
                   offsetof(struct chain, saved) == 56 && offsetof(struct chain, saved_at) == 60 &&
                   sizeof(struct chain) == 60 + UNCOIL_REGISTER_COUNT * sizeof(int32_t),
               "CHAIN in uncoil-gdb.py");

enum { MAX_CHAIN_CONTEXTS = 1 << 20 };

/* The word at an offset from a pointer; 0 if the pointer is null or leads nowhere. */
static inline uint64_t chain_load(const struct memory *memory, uint64_t pointer, int32_t offset) {
  uint64_t word;
  return pointer != 0 && memory_read_word(memory, pointer + (uint64_t)offset, &word) ? word : 0;
}

static inline uint64_t chain_follow(const struct memory *memory, uint64_t pointer,
                                    const uncoil_pointer_path *path) {
  for (size_t i = 0; i < path->length && i < COUNT_OF(path->offset); i++)
    pointer = chain_load(memory, pointer, path->offset[i]);
  return pointer;
}

static inline uint64_t chain_root(const struct chain *chain, const struct memory *memory,
                                  uint64_t thread, const uncoil_registers *frame) {
  if (chain->root_kind == UNCOIL_ROOT_REGISTER)
    return register_is_known(frame, chain->root) ? frame->value[chain->root] : 0;
  return chain_load(memory,
                    chain->root + (chain->root_kind == UNCOIL_ROOT_THREAD_LOCAL ? thread : 0), 0);
}

/* The frame's context, or 0. `thread` is the thread pointer of the thread that has the frame. */
static inline uint64_t chain_find_context(const struct chain *chain, const struct memory *memory,
                                          uint64_t thread, const uncoil_registers *frame) {
  if (!register_is_known(frame, chain->key_register) || frame->value[chain->key_register] == 0)
    return 0;
  uint64_t context =
      chain_follow(memory, chain_root(chain, memory, thread, frame), &chain->to_newest);
  uint64_t milestone = 0; /* Moved at each power of two, so a circle soon comes back to it. */
  for (uint32_t count = 1; context != 0 && context != milestone && count <= MAX_CHAIN_CONTEXTS;
       count++) {
    if (chain_load(memory, context, chain->key) == frame->value[chain->key_register])
      return context;
    if ((count & (count - 1)) == 0)
      milestone = context;
    context = chain_load(memory, context, chain->previous);
  }
  return 0;
}

/* Turns a frame's registers into its caller's, by its context. */
static inline uncoil_status chain_step(const struct chain *chain, const struct memory *memory,
                                       uint64_t context, uncoil_registers *registers) {
  uncoil_registers caller = *registers;
  caller.known = (caller.known & CALLEE_SAVED_REGISTERS) | (chain->saved & ALL_REGISTERS);
  caller.interrupted = 0;
  if (context == 0 || !register_is_known(&caller, UNCOIL_SP))
    return UNCOIL_PROVIDER_FAILED;
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    if ((chain->saved & REGISTER_BIT(number)) != 0 &&
        !memory_read_word(memory, context + (uint64_t)chain->saved_at[number],
                          &caller.value[number]))
      return UNCOIL_PROVIDER_FAILED;
  if (!register_is_known(&caller, UNCOIL_PC) &&
      !memory_read_word(memory, caller.value[UNCOIL_SP] - sizeof(uint64_t),
                        &caller.value[UNCOIL_PC]))
    return UNCOIL_PROVIDER_FAILED;
  if (caller.value[UNCOIL_PC] == 0)
    return UNCOIL_END_OF_STACK;
  if (caller.value[UNCOIL_SP] == 0)
    return UNCOIL_PROVIDER_FAILED;
  caller.known |= POSITION_REGISTERS;
  *registers = caller;
  return UNCOIL_OK;
}

/* The address of the name that a context gives its frame, or 0. */
static inline uint64_t chain_name(const struct chain *chain, const struct memory *memory,
                                  uint64_t context) {
  return chain->to_name.length != 0 ? chain_follow(memory, context, &chain->to_name) : 0;
}
