/* Lets exceptions, backtraces and GDB pass through code that a program generates. Any thread may call
   these functions, but only uncoil_jit_name and uncoil_jit_frame_name are safe in a signal handler.
   unwind/jit/README.md has a tutorial. */
#ifndef UNCOIL_JIT_H
#define UNCOIL_JIT_H

#include "trace.h"

#ifdef __cplusplus
extern "C" {
#endif

struct _Unwind_Exception;

/* A builder collects the description of one function, on one thread at a time. The calls that fill
   it in return nothing: it keeps the first error, and uncoil_jit_commit returns that. They copy the
   names and expressions that they are given. Offsets count bytes from the start of the code. */
typedef struct uncoil_jit_builder uncoil_jit_builder;

/* Starts a description. Null if out of memory; every function below accepts that null, and
   committing it gives UNCOIL_NO_MEMORY. A null name is UNCOIL_INVALID_ARGUMENT. */
uncoil_jit_builder *uncoil_jit_begin(const char *name);

/* Registers the `size` bytes at `code` as the function that was described, and frees the builder. It
   does not read the code. If it fails, nothing is registered, and it returns the builder's first error
   or one of these:

   UNCOIL_OFFSET_OUT_OF_RANGE   An offset lies beyond the code.
   UNCOIL_BAD_FRAME_SHAPE       An epilogue was begun and not ended.
   UNCOIL_OVERLAP               Part of the range is registered already.
   UNCOIL_INVALID_ARGUMENT      The code is null or empty, or is 2 GiB or longer.
   UNCOIL_NO_MEMORY */
uncoil_status uncoil_jit_commit(uncoil_jit_builder *builder, const void *code, size_t size);

/* The same, but it also stores the offset that the error is about, unless `bad_offset` is null. That
   is SIZE_MAX if the commit worked, or if the error has no offset. */
uncoil_status uncoil_jit_commit_explained(uncoil_jit_builder *builder, const void *code,
                                          size_t size, size_t *bad_offset);

/* Frees a builder that will not be committed. Cannot fail. */
void uncoil_jit_discard(uncoil_jit_builder *builder);

/* Removes the function that starts at `code`, or returns UNCOIL_NOT_REGISTERED. No stack that can
   still be unwound may hold a frame of it, but other threads may be unwinding other code. When it
   returns, the code and its data may be freed or reused. It never fails for lack of memory. */
uncoil_status uncoil_jit_remove(const void *code);

/* The next calls say what an instruction does to the frame. Places in a frame are given from its CFA
   (canonical frame address), which is %rsp in the caller just before the call: %rsp + 8 on entry.
   Each `offset` is where the instruction ends. The errors are:

   UNCOIL_OFFSET_OUT_OF_ORDER   The offset is lower than the one before.
   UNCOIL_UNKNOWN_REGISTER      There is no such register, or it is %rsp or %rip where they cannot serve.
   UNCOIL_BAD_FRAME_SHAPE       The change cannot follow the earlier ones: more is freed than was
                                allocated, pops do not mirror the pushes, or a slot is not a multiple
                                of 8. */

/* `push reg`. It saves the caller's value, unless that is saved already. If the code later frees
   that word without a pop, `reg` must hold the caller's value again by then. */
void uncoil_jit_push(uncoil_jit_builder *builder, size_t offset, uncoil_register reg);

/* `pop reg`, which restores the caller's value if this is where it was saved. */
void uncoil_jit_pop(uncoil_jit_builder *builder, size_t offset, uncoil_register reg);

/* `sub $bytes, %rsp`, or a push that saves nothing. Negative `bytes` give the space back. */
void uncoil_jit_allocate(uncoil_jit_builder *builder, size_t offset, int32_t bytes);

/* `lea displacement(%rsp), reg`. Until `reg` is popped, %rsp may move without being described. */
void uncoil_jit_set_frame_register(uncoil_jit_builder *builder, size_t offset, uncoil_register reg,
                                   int32_t displacement);

/* `lea displacement(frame register), %rsp`. For `leave`, follow it with a pop at the same offset. */
void uncoil_jit_reset_stack(uncoil_jit_builder *builder, size_t offset, int32_t displacement);

/* The caller's `reg`, which may be UNCOIL_RIP, is now at the CFA plus `slot`. */
void uncoil_jit_save(uncoil_jit_builder *builder, size_t offset, uncoil_register reg, int32_t slot);

/* The caller's `reg` is back where it was on entry. */
void uncoil_jit_restore(uncoil_jit_builder *builder, size_t offset, uncoil_register reg);

/* The CFA is now `reg + displacement`. */
void uncoil_jit_set_cfa(uncoil_jit_builder *builder, size_t offset, uncoil_register reg,
                        int32_t displacement);

/* The CFA is now `*(reg + displacement) + addend`. */
void uncoil_jit_set_cfa_indirect(uncoil_jit_builder *builder, size_t offset, uncoil_register reg,
                                 int32_t displacement, int32_t addend);

/* The CFA is now the value of a DWARF expression. If that is malformed, walks end there with
   UNCOIL_BAD_EXPRESSION; if it is null or empty, the error is UNCOIL_INVALID_ARGUMENT. */
void uncoil_jit_set_cfa_expression(uncoil_jit_builder *builder, size_t offset,
                                   const void *expression, size_t size);

/* Call these before and after describing an epilogue that has more code after it. From `offset`, where
   its `ret` or jump ends, the frame is as it was before the epilogue. Epilogues do not nest. */
void uncoil_jit_begin_epilogue(uncoil_jit_builder *builder);
void uncoil_jit_end_epilogue(uncoil_jit_builder *builder, size_t offset);

/* The code from `offset` on comes from this line. Errors: UNCOIL_OFFSET_OUT_OF_ORDER among lines,
   and UNCOIL_INVALID_ARGUMENT for a null or empty file name or line 0. */
void uncoil_jit_line(uncoil_jit_builder *builder, size_t offset, const char *file, uint32_t line);

typedef enum uncoil_pad_kind {
  UNCOIL_PAD_CLEANUP = 1, /* Runs for every exception, and ends by calling _Unwind_Resume. */
  UNCOIL_PAD_CATCH = 2,   /* Catches an exception, but never a thread's cancellation. */
  UNCOIL_PAD_CATCH_OR_CLEANUP = 3 /* Catches what it can, and cleans up for the rest. */
} uncoil_pad_kind;

/* An exception in a call from `begin` up to `end` goes to the code at the offset `pad`, its landing
   pad. That gets the exception in %rax, and in %rdx 1 to catch or 0 to clean up; %rsp and the
   callee-saved registers are as at the call. Errors:
   UNCOIL_OFFSET_OUT_OF_ORDER unless ranges ascend, are disjoint and are not empty,
   UNCOIL_OFFSET_OUT_OF_RANGE for pad 0, and UNCOIL_INVALID_ARGUMENT for an unknown kind. */
void uncoil_jit_landing_pad(uncoil_jit_builder *builder, size_t begin, size_t end, size_t pad,
                            uncoil_pad_kind kind);

/* Whether the pad at the address `pad` catches `exception`. Called before any destructor runs. */
typedef bool (*uncoil_catch_filter)(struct _Unwind_Exception *exception, const void *pad);

/* Narrows what the function's pads catch. With no filter they catch everything. Together with
   uncoil_jit_set_personality, it is UNCOIL_INVALID_ARGUMENT. */
void uncoil_jit_set_catch_filter(uncoil_jit_builder *builder, uncoil_catch_filter filter);

/* Sets the personality: the routine that the unwinder asks what a frame does with an exception. Cast it
   to this type. _Unwind_GetLanguageSpecificData gives it `data`, which is not copied. If that is null,
   it gives the landing pads in GCC's format, which __gxx_personality_v0 and __gcc_personality_v0 can
   read. A null personality, or both data and pads, is UNCOIL_INVALID_ARGUMENT. A forced unwind, such as
   a cancellation, follows the kind of a pad that catches, and does not ask the personality. */
void uncoil_jit_set_personality(uncoil_jit_builder *builder, void (*personality)(void),
                                const void *data);

/* A frame in a provider's range. */
typedef struct uncoil_provider_frame {
  const uncoil_registers *registers;
  /* Copies from the memory being unwound, or returns false if that is unreadable. */
  bool (*read)(void *memory, uint64_t address, void *out, size_t size);
  void *memory;
} uncoil_provider_frame;

/* A provider unwinds code whose frames have no fixed layout. Its functions must be signal-safe and
   change nothing: they run on any thread, and more than once for a frame. */
typedef struct uncoil_provider {
  size_t size; /* sizeof(uncoil_provider) */
  void *data;  /* Passed to both functions. */
  /* Sets RIP, RSP and whatever else differs in `caller`, which starts with the frame's callee-saved
     registers. Returns UNCOIL_OK, or UNCOIL_END_OF_STACK if there is no caller. Anything else, or
     leaving RIP or RSP unset, ends the walk with UNCOIL_PROVIDER_FAILED. */
  uncoil_status (*step)(void *data, const uncoil_provider_frame *frame, uncoil_registers *caller);
  /* Optional: this frame's name, or null for the name of the range. */
  const char *(*name)(void *data, const uncoil_registers *registers);
} uncoil_provider;

/* Makes `provider` the only way to unwind the `size` bytes at `code`, whatever tables cover them.
   Copies it and `name`. Fails with UNCOIL_INVALID_ARGUMENT, UNCOIL_NO_MEMORY, or UNCOIL_OVERLAP if
   another provider has part of the range. */
uncoil_status uncoil_jit_add_provider(const void *code, size_t size, const char *name,
                                      const uncoil_provider *provider);

/* A way from one pointer to another: `length` times, add an offset and load the pointer there. */
typedef struct uncoil_pointer_path {
  uint32_t length; /* At most 3. */
  int32_t offset[3];
} uncoil_pointer_path;

typedef enum uncoil_chain_root {
  UNCOIL_ROOT_GLOBAL = 1,       /* The pointer in `variable`. */
  UNCOIL_ROOT_THREAD_LOCAL = 2, /* That in the frame's own thread. It must be in static TLS: in the
                                   program, a library loaded with it, or declared initial-exec. */
  UNCOIL_ROOT_REGISTER = 3      /* The frame's `root_register`. */
} uncoil_chain_root;

typedef struct uncoil_saved_register {
  uncoil_register reg;
  int32_t offset; /* Of the word in a context that holds the caller's value. */
} uncoil_saved_register;

/* A linked list of contexts, one for each frame, each of which holds registers of that frame's
   caller. Being data, it can be followed from another process, in a core file and by GDB. */
typedef struct uncoil_context_chain {
  size_t size; /* sizeof(uncoil_context_chain) */
  uncoil_chain_root root;
  const void *variable; /* Its address, as the calling thread sees it. */
  uncoil_register root_register;
  uncoil_pointer_path
      to_newest;    /* From the root to the newest context; empty if that is the root. */
  int32_t previous; /* The offset of a context's pointer to the one before, or null. */
  /* A frame's context is the newest whose word at `key` equals the frame's `key_register`. Both that
     and `root_register` must be %rsp or callee-saved. */
  int32_t key;
  uncoil_register key_register;
  /* These must include RSP. Without RIP, the return address is the word below the caller's RSP; if
     it is 0, there is no caller. Other callee-saved registers keep the frame's values. */
  const uncoil_saved_register *saved;
  size_t saved_count;
  uncoil_pointer_path
      to_name; /* From a context to the frame's name; empty for that of the range. */
} uncoil_context_chain;

/* As uncoil_jit_add_provider, with a chain in place of callbacks. A frame that has no context ends
   the walk with UNCOIL_PROVIDER_FAILED. Also fails with UNCOIL_UNKNOWN_REGISTER. */
uncoil_status uncoil_jit_add_chain_provider(const void *code, size_t size, const char *name,
                                            const uncoil_context_chain *chain);

/* Removes the provider whose range starts at `code`, under the same rules as uncoil_jit_remove. */
uncoil_status uncoil_jit_remove_provider(const void *code);

/* Copies the name of the function or provider's range that holds `address`, cut to fit, and stores
   where that starts unless `start` is null. Subtract 1 from a return address first. Fails with
   UNCOIL_NOT_REGISTERED, leaving an empty name, or UNCOIL_INVALID_ARGUMENT if there is no room.
   Signal-safe, for any address, even one that another thread is removing. */
uncoil_status uncoil_jit_name(const void *address, char *name, size_t capacity, const void **start);

/* The same for a frame, from uncoil_cursor_registers; a provider may name that for itself.
   Signal-safe. */
uncoil_status uncoil_jit_frame_name(const uncoil_registers *registers, char *name, size_t capacity);

/* Shows GDB the functions committed from now on, whenever `batch` of them are waiting: 1 shows each
   at once, and 0 shows no more. Overrides UNCOIL_GDB. Fails with UNCOIL_NO_MEMORY, or with
   UNCOIL_INVALID_ARGUMENT above 4096. */
uncoil_status uncoil_jit_enable_gdb(size_t batch);

/* Shows GDB the functions that are waiting. On UNCOIL_NO_MEMORY they go on waiting. */
uncoil_status uncoil_jit_flush_gdb(void);

#ifdef __cplusplus
}
#endif
#endif
