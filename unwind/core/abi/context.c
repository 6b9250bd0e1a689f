#include "unwind/core/abi/context.h"

_Static_assert(CONTEXT_COLUMNS % 2 == 0, "they are cleared in pairs");
_Static_assert(sizeof(struct exception) == sizeof(struct _Unwind_Exception), "the psABI's layout");

const char context_maker = 0;

void context_show_siteless_frame(struct _Unwind_Context *context, struct walk *walk) {
  walk->site = (struct site){0};
  context_show_frame(context, walk);
  context->walk = NULL;
}

static uint64_t get_register(const struct _Unwind_Context *context, int column) {
  if (!is_column(column))
    return 0;
  const uint64_t fixed = value_of_fixed_column((uint64_t)column);
  if (fixed != 0)
    return fixed;
  if (is_by_value(context, column))
    return context->reg[column];
  if (context->reg[column] != 0)
    return load_word(context->reg[column]);
  return register_of_column((uint64_t)column) == UNCOIL_SP ? context->callee_cfa : 0;
}

uncoil_status context_begin_walk(const struct _Unwind_Context *context, struct walk *walk) {
  uncoil_registers *registers = &walk->registers;
  registers->interrupted = (context->flags & CONTEXT_INTERRUPTED) != 0;
  registers->known = registers->interrupted != 0 ? ALL_REGISTERS : CALL_REGISTERS;
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    registers->value[number] =
        number == UNCOIL_PC ? context->ip : get_register(context, (int)column_of_register(number));
  walk_begin_anywhere(walk);
  return walk_describe_any(walk, false);
}

PUBLIC _Unwind_Word _Unwind_GetGR(struct _Unwind_Context *context, int column) {
  return get_register(context, column);
}

PUBLIC _Unwind_Ptr _Unwind_GetIP(struct _Unwind_Context *context) {
  return context->ip;
}

PUBLIC _Unwind_Ptr _Unwind_GetIPInfo(struct _Unwind_Context *context, int *is_interrupted) {
  *is_interrupted = (context->flags & CONTEXT_INTERRUPTED) != 0;
  return context->ip;
}

PUBLIC void _Unwind_SetIP(struct _Unwind_Context *context, _Unwind_Ptr address) {
  context->ip = address;
}

PUBLIC void *_Unwind_GetLanguageSpecificData(struct _Unwind_Context *context) {
  return pointer_at(context->lsda);
}

PUBLIC _Unwind_Ptr _Unwind_GetRegionStart(struct _Unwind_Context *context) {
  return context->function_start;
}

/* Only registered tables have bases, and few of those, so sites do not carry them. */
static struct table_bases get_bases(const struct _Unwind_Context *context) {
  struct found_code found;
  if (context_is_ours(context) && context->walk != NULL &&
      registry_find(lookup_address(&context->walk->registers), &found))
    return found.bases;
  return (struct table_bases){context->text_base, context->data_base};
}

PUBLIC _Unwind_Ptr _Unwind_GetDataRelBase(struct _Unwind_Context *context) {
  return get_bases(context).data;
}

PUBLIC _Unwind_Ptr _Unwind_GetTextRelBase(struct _Unwind_Context *context) {
  return get_bases(context).text;
}
