/* Landing pads: their table, and the personality that reads it. The table is an LSDA in GCC's
   format, so that the C and C++ personalities can read it too. */
#include "unwind/jit/builder.h"

#include "personality/lsda/local_lsda.h"
#include "unwind/core/dwarf/frame.h"
#include "unwind/include/unwind.h"

/* What a pad finds in its selector register. In the LSDA, the number of a type: ours is that of `catch (...)`. */
enum { SELECTOR_CLEANUP = 0, SELECTOR_CATCH = 1 };

/* Follows the call sites of a function that catches. */
struct __attribute__((packed)) catch_tables {
  struct {
    uint8_t selector, distance_to_next;
  } only_catch, first_catch, then_cleanup;
  uint32_t any_type;
  /* Beyond the end of what other personalities read. */
  union {
    uncoil_catch_filter filter;   /* For jit_personality. */
    _Unwind_Personality_Fn inner; /* For guard_personality. */
  };
};

enum pad_action {
  ACTION_CLEANUP = 0,
  ACTION_CATCH = 1 + offsetof(struct catch_tables, only_catch),
  ACTION_CATCH_OR_CLEANUP = 1 + offsetof(struct catch_tables, first_catch),
};

static void add_call_site(struct pad_description *pads, size_t end, size_t pad,
                          enum pad_action action) {
  if (end == pads->end)
    return;
  put_uleb128(&pads->call_sites, pads->end);
  put_uleb128(&pads->call_sites, end - pads->end);
  put_uleb128(&pads->call_sites, pad);
  put_uleb128(&pads->call_sites, action);
  pads->end = end;
}

/* The C++ personality ends the program at a call that the table leaves out. */
static void add_gap(struct pad_description *pads, size_t end) {
  add_call_site(pads, end, 0, ACTION_CLEANUP);
}

static bool require_pad(uncoil_jit_builder *builder, size_t pad) {
  builder_blame(builder, pad);
  return builder_require(builder, pad != 0, UNCOIL_OFFSET_OUT_OF_RANGE);
}

PUBLIC void uncoil_jit_landing_pad(uncoil_jit_builder *builder, size_t begin, size_t end,
                                   size_t pad, uncoil_pad_kind kind) {
  if (builder == NULL || !builder_require_offset(builder, begin, builder->pads.end) ||
      !builder_require_offset(builder, end, begin + 1) || !require_pad(builder, pad) ||
      !builder_require(builder, kind >= UNCOIL_PAD_CLEANUP && kind <= UNCOIL_PAD_CATCH_OR_CLEANUP,
                       UNCOIL_INVALID_ARGUMENT))
    return;
  static const enum pad_action actions[] = {[UNCOIL_PAD_CLEANUP] = ACTION_CLEANUP,
                                            [UNCOIL_PAD_CATCH] = ACTION_CATCH,
                                            [UNCOIL_PAD_CATCH_OR_CLEANUP] =
                                                ACTION_CATCH_OR_CLEANUP};
  struct pad_description *pads = &builder->pads;
  add_gap(pads, begin);
  add_call_site(pads, end, pad, actions[kind]);
  pads->catches |= kind != UNCOIL_PAD_CLEANUP;
  if (pad > pads->last_pad)
    pads->last_pad = pad;
}

PUBLIC void uncoil_jit_set_catch_filter(uncoil_jit_builder *builder, uncoil_catch_filter filter) {
  if (builder != NULL)
    builder->pads.filter = filter;
}

void put_pad_table(struct writer *out, struct pad_description *pads, size_t size,
                   uint64_t personality) {
  add_gap(pads, size);
  uint8_t storage[16];
  struct writer call_sites_header = writer_in(storage, sizeof storage);
  put_byte(&call_sites_header, DW_EH_PE_uleb128);
  put_uleb128(&call_sites_header, pads->call_sites.size);

  put_byte(out, DW_EH_PE_omit); /* Pads are offsets into the function. */
  put_byte(out, pads->catches ? DW_EH_PE_udata4 : DW_EH_PE_omit);
  if (pads->catches) /* From here to the end of the types. */
    put_uleb128(out, call_sites_header.size + pads->call_sites.size +
                         offsetof(struct catch_tables, filter));
  put_bytes(out, &call_sites_header);
  put_bytes(out, &pads->call_sites);
  struct catch_tables tables = {.only_catch = {SELECTOR_CATCH, 0},
                                .first_catch = {SELECTOR_CATCH, 1},
                                .then_cleanup = {SELECTOR_CLEANUP, 0},
                                .filter = pads->filter};
  if (personality != 0)
    tables.inner = (_Unwind_Personality_Fn)pointer_at(personality);
  if (pads->catches)
    put_block(out, &tables, sizeof tables);
}

static bool find_pad(struct _Unwind_Context *context, struct local_lsda *lsda) {
  int interrupted = 0;
  const uint64_t ip = _Unwind_GetIPInfo(context, &interrupted);
  return local_find_call_site(NULL, address_of(_Unwind_GetLanguageSpecificData(context)),
                              _Unwind_GetRegionStart(context), ip - (interrupted == 0),
                              lsda) == UNCOIL_OK &&
         lsda->call_site.landing_pad != 0;
}

static const struct catch_tables *catch_tables_of(const struct local_lsda *lsda) {
  return pointer_at(lsda->header.call_sites + lsda->header.call_sites_size);
}

static bool pad_catches(const struct local_lsda *lsda, struct _Unwind_Exception *exception) {
  if (lsda->call_site.action == ACTION_CLEANUP)
    return false;
  const struct catch_tables *tables = catch_tables_of(lsda);
  return tables->filter == NULL ||
         tables->filter(exception, pointer_at(lsda->call_site.landing_pad));
}

static _Unwind_Reason_Code jit_personality(int version, _Unwind_Action actions,
                                           _Unwind_Exception_Class exception_class,
                                           struct _Unwind_Exception *exception,
                                           struct _Unwind_Context *context) {
  (void)exception_class;
  if (version != 1)
    return _URC_FATAL_PHASE1_ERROR;
  struct local_lsda lsda;
  if (!find_pad(context, &lsda))
    return _URC_CONTINUE_UNWIND;
  if ((actions & _UA_SEARCH_PHASE) != 0)
    return pad_catches(&lsda, exception) ? _URC_HANDLER_FOUND : _URC_CONTINUE_UNWIND;

  /* A forced unwind has no search phase, and so no handler frame. */
  const bool is_handler = (actions & _UA_HANDLER_FRAME) != 0;
  if (!is_handler && lsda.call_site.action == ACTION_CATCH)
    return _URC_CONTINUE_UNWIND;
  _Unwind_SetGR(context, PAD_EXCEPTION_REGISTER, address_of(exception));
  _Unwind_SetGR(context, PAD_SELECTOR_REGISTER, is_handler ? SELECTOR_CATCH : SELECTOR_CLEANUP);
  _Unwind_SetIP(context, lsda.call_site.landing_pad);
  return _URC_INSTALL_CONTEXT;
}

/* To the C++ personality our pads are `catch (...)`, which a forced unwind enters. So this stands
   before the JIT's choice, and passes on all other questions. */
static _Unwind_Reason_Code guard_personality(int version, _Unwind_Action actions,
                                             _Unwind_Exception_Class exception_class,
                                             struct _Unwind_Exception *exception,
                                             struct _Unwind_Context *context) {
  struct local_lsda lsda;
  const bool is_forced_at_catch = find_pad(context, &lsda) &&
                                  lsda.call_site.action != ACTION_CLEANUP &&
                                  (actions & _UA_FORCE_UNWIND) != 0;
  if (is_forced_at_catch)
    return jit_personality(version, actions, exception_class, exception, context);
  return catch_tables_of(&lsda)->inner(version, actions, exception_class, exception, context);
}

uint64_t personality_for(const struct pad_description *pads, uint64_t chosen) {
  if (chosen == 0)
    return pads->end != 0 ? (uintptr_t)jit_personality : 0;
  return pads->catches ? (uintptr_t)guard_personality : chosen;
}
