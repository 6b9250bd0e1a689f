/* The two meanings of _Unwind_GetCFA, and the facts that choose one. ../README.md has the table. */
#include "compat/cfa/cfa_choice.h"
#include "unwind/core/abi/context.h"
#include "unwind/core/modules/uncoil_note.h"
#include "unwind/libc/libc.h"

/* Each library gives these their names and versions: see unwind/sources.mk. */
uint64_t get_cfa_built_for_gcc(struct _Unwind_Context *context);
uint64_t get_cfa_built_for_psabi(struct _Unwind_Context *context);

/* Given the psABI's value, that function would silently skip destructors. */
static bool is_libc_stop_function(const struct _Unwind_Context *context) {
  const struct exception *exception = context->exception;
  return exception != NULL && is_thread_cancellation(exception) &&
         context->callback == (uintptr_t)exception->stop;
}

/* LuaJIT takes GCC's value for the address of its C frame. It binds to our version of the symbol
   only in a file linked with -luncoil, whose anchor then points at its personality. */
static bool is_luajit_personality(uint64_t function) {
  struct module module;
  const struct anchor *anchor = module_find(function, &module) ? module_anchor(&module) : NULL;
  return anchor != NULL && anchor->luajit_personality == function;
}

static NOINLINE uint64_t psabi_cfa_of_foreign_context(const struct _Unwind_Context *context) {
  struct walk walk;
  return context_begin_walk(context, &walk) == UNCOIL_OK ? walk_cfa(&walk) : 0;
}

static uint64_t psabi_cfa(const struct _Unwind_Context *context) {
  if (!context_is_ours(context))
    return psabi_cfa_of_foreign_context(context);
  return context->walk == NULL ? 0 : walk_cfa(context->walk);
}

/* Another unwinder's context does not say whom it is calling. When libc cancels a thread with the
   system's libgcc, the only calls that reach us are from the frame's personality. */
static NOINLINE uint64_t personality_of_foreign_context(const struct _Unwind_Context *context) {
  struct walk walk;
  return context_begin_walk(context, &walk) == UNCOIL_OK ? site_personality(&walk.site) : 0;
}

static NOINLINE uint64_t choose_cfa(const struct _Unwind_Context *context,
                                    uncoil_cfa_convention built_for, uint64_t caller) {
  const bool is_ours = context_is_ours(context);
  /* The system's libgcc reaches us through its own PLT, and must get what it expects. */
  if (is_ours ? is_libc_stop_function(context) : built_for == UNCOIL_CFA_GCC)
    return context->callee_cfa;
  const uint64_t callback = is_ours ? context->callback : personality_of_foreign_context(context);
  const bool is_backtrace = is_ours && context->exception == NULL;
  struct cfa_facts facts = cfa_overrides(callback, caller);
  facts.built_for = built_for;
  facts.is_luajit =
      built_for == UNCOIL_CFA_PSABI && !is_backtrace && is_luajit_personality(callback);
  return cfa_choose(&facts).convention == UNCOIL_CFA_GCC ? context->callee_cfa : psabi_cfa(context);
}

CALLED_FROM_ASSEMBLY uint64_t get_cfa_built_for_gcc(struct _Unwind_Context *context) {
  if (LIKELY(LOAD_RELAXED(cfa_override_sources) == 0))
    return context->callee_cfa;
  return choose_cfa(context, UNCOIL_CFA_GCC, address_of(__builtin_return_address(0)));
}

CALLED_FROM_ASSEMBLY uint64_t get_cfa_built_for_psabi(struct _Unwind_Context *context) {
  return choose_cfa(context, LINKED_CFA, address_of(__builtin_return_address(0)));
}

PUBLIC uintptr_t uncoil_cfa_psabi(struct _Unwind_Context *context) {
  return psabi_cfa(context);
}

PUBLIC uintptr_t uncoil_cfa_gcc(struct _Unwind_Context *context) {
  return context->callee_cfa;
}
