/* The context that personalities, stop functions and trace functions are given.

   It begins with libgcc's x86-64 layout. A plugin linked with -static-libgcc has its own accessors,
   which read our contexts; and glibc may drive a cancellation with the system's libgcc, whose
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

enum { CONTEXT_COLUMNS = 18 };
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
  char by_value[24]; /* libgcc has 18, and padding. */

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
  context->reg[CONTEXT_COLUMNS - 1] = context->text_base = context->data_base = 0;
  context->maker = &context_maker;
  /* A private libgcc aborts on the address form until it has thrown once. */
  __builtin_memset(context->by_value, 1, sizeof context->by_value);
  context->walk = walk;
  context->saved_at = saved_at;
  context->callback = callback;
  context->exception = exception;
}

void context_copy_known_registers(struct _Unwind_Context *context, const struct walk *walk);

/* Word by word: a wide load would stall on the narrow stores that the last step made. */
ALWAYS_INLINE void copy_word(uint64_t *to, const uint64_t *from) {
  *to = *(const volatile uint64_t *)from;
}

ALWAYS_INLINE void context_copy_callee_saved(struct _Unwind_Context *context,
                                             const struct walk *walk) {
  const uint64_t *value = walk->registers.value;
  copy_word(&context->reg[UNCOIL_RBX], &value[UNCOIL_RBX]);
  copy_word(&context->reg[UNCOIL_RBP], &value[UNCOIL_RBP]);
  copy_word(&context->reg[UNCOIL_R12], &value[UNCOIL_R12]);
  copy_word(&context->reg[UNCOIL_R13], &value[UNCOIL_R13]);
  copy_word(&context->reg[UNCOIL_R14], &value[UNCOIL_R14]);
  copy_word(&context->reg[UNCOIL_R15], &value[UNCOIL_R15]);
}

ALWAYS_INLINE void context_show_registers(struct _Unwind_Context *context,
                                          const struct walk *walk) {
  uint64_t *reg = context->reg;
  if (LIKELY(walk->registers.known == CALL_REGISTERS)) {
    __builtin_memset(&reg[UNCOIL_RAX], 0,
                     2 * sizeof *reg); /* In pairs, which is half the stores. */
    __builtin_memset(&reg[UNCOIL_RSI], 0, 2 * sizeof *reg);
    __builtin_memset(&reg[UNCOIL_R8], 0, 4 * sizeof *reg);
    reg[UNCOIL_RCX] = 0;
    context_copy_callee_saved(context, walk);
    copy_word(&reg[UNCOIL_RSP], &walk->registers.value[UNCOIL_RSP]);
  } else {
    context_copy_known_registers(context, walk);
  }
  reg[UNCOIL_RIP] = context->ip = walk->registers.value[UNCOIL_RIP];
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
