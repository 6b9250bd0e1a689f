/* The context that personalities, stop functions and trace functions are given.

   It begins with libgcc's layout. A plugin linked with -static-libgcc has its own accessors,
   which read our contexts; and libc may drive a cancellation with the system's libgcc, whose
   contexts reach our accessors. So each side must understand the other's. */
#pragma once

#include "unwind/core/walk/walk.h"
#include "unwind/include/unwind.h"

/* struct _Unwind_Exception, with the alignment that the psABI promises and no more. */
struct exception {
  uint64_t class;
  _Unwind_Exception_Cleanup_Fn cleanup;
  _Unwind_Stop_Fn stop; /* private_1: null unless the unwind is forced. */
  uint64_t target;      /* private_2: the handler's frame, or the stop function's argument. */
};

#define CONTEXT_INTERRUPTED (UINT64_C(1) << 63)
#define CONTEXT_HAS_BY_VALUE (UINT64_C(1) << 62)

struct _Unwind_Context {
  uint64_t reg[CONTEXT_COLUMNS]; /* Values where `by_value` says so, else their addresses. */
  uint64_t callee_cfa;           /* GCC's meaning of the CFA. */
  uint64_t ip;
  uint64_t lsda;
  uint64_t text_base, data_base;
  uint64_t function_start;
  uint64_t flags;
  const void *maker; /* libgcc's unused version field: &context_maker in contexts of ours. */
  uint64_t args_size;
  char by_value[(CONTEXT_COLUMNS + 7) / 8 * 8]; /* With libgcc's padding. */

  /* Only in contexts of ours. */
  struct walk *walk;                 /* Null if the frame has no site. */
  uint64_t *saved_at;                /* For trace and stop functions: as walk_step keeps it. */
  uint64_t callback;                 /* The function that is being called. */
  const struct exception *exception; /* Null in a backtrace. */
};

/* Its address marks this copy's contexts. Another copy's are read as libgcc's are. */
extern HIDDEN const char context_maker;

ALWAYS_INLINE bool context_is_ours(const struct _Unwind_Context *context) {
  return context->maker == &context_maker;
}

ALWAYS_INLINE bool is_column(int number) {
  return number >= 0 && number < CONTEXT_COLUMNS;
}

ALWAYS_INLINE bool is_by_value(const struct _Unwind_Context *context, int number) {
  return (context->flags & CONTEXT_HAS_BY_VALUE) != 0 && context->by_value[number] != 0;
}

/* Fills in what is the same for every frame. */
ALWAYS_INLINE void context_init(struct _Unwind_Context *context, struct walk *walk,
                                uint64_t callback, const struct exception *exception,
                                uint64_t *saved_at) {
  context->text_base = context->data_base = 0;
  context->maker = &context_maker;
  /* A private libgcc aborts on the address form until it has thrown once. */
  __builtin_memset(context->by_value, 1, sizeof context->by_value);
  context->walk = walk;
  context->saved_at = saved_at;
  context->callback = callback;
  context->exception = exception;
}

/* Word by word: a wide load would stall on the narrow stores that the last step made. */
ALWAYS_INLINE void copy_word(uint64_t *to, const uint64_t *from) {
  *to = *(const volatile uint64_t *)from;
}

ALWAYS_INLINE void context_copy(struct _Unwind_Context *context, const struct walk *walk,
                                register_set registers) {
  FOR_EACH_REGISTER (number)
    if ((registers & REGISTER_BIT(number)) != 0)
      copy_word(&context->reg[column_of_register(number)], &walk->registers.value[number]);
}

ALWAYS_INLINE void context_show_registers(struct _Unwind_Context *context,
                                          const struct walk *walk) {
  /* In pairs, since compilers would clear the whole with one slow instruction or a call. */
#pragma GCC unroll 64
  for (uint32_t column = 0; column < CONTEXT_COLUMNS; column += 2)
    __builtin_memset(&context->reg[column], 0, 2 * sizeof *context->reg);
  if (LIKELY(walk->registers.known == CALL_REGISTERS))
    context_copy(context, walk, CALL_REGISTERS);
  else
    context_copy(context, walk, walk->registers.known);
  context->ip = walk_pc(walk);
  context->callee_cfa = walk_callee_cfa(walk);
  context->flags = CONTEXT_HAS_BY_VALUE | (uint64_t)walk->registers.interrupted << 63;
}

ALWAYS_INLINE void context_show_site(struct _Unwind_Context *context, const struct walk *walk) {
  context->lsda = walk->site.lsda;
  context->function_start = walk->site.function_start;
  context->args_size = walk->site.args_size;
}

ALWAYS_INLINE void context_show_frame(struct _Unwind_Context *context, const struct walk *walk) {
  context_show_registers(context, walk);
  context_show_site(context, walk);
}

/* Shows a frame that could not be described, or what lies beyond the outermost. */
void context_show_siteless_frame(struct _Unwind_Context *context, struct walk *walk);

/* Begins a walk at the frame of a context that is not ours, and describes it. */
uncoil_status context_begin_walk(const struct _Unwind_Context *context, struct walk *walk);
