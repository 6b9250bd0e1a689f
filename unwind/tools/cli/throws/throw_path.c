#include "unwind/tools/cli/throws/throw_path.h"

#include <string.h>

const struct frame_name *stack_frame_name(const struct named_stack *stack, size_t index) {
  const bool is_interrupted =
      index == 0 ? stack->is_interrupted
                 : name_frame(stack->namer, stack->frames[index - 1], false)->is_signal_frame;
  return name_frame(stack->namer, stack->frames[index], is_interrupted);
}

static const struct frame_name *own_function(const struct frame_name *name,
                                             enum throw_language language) {
  while (name != NULL && is_runtime_function(name, language))
    name = name->inlined_at;
  return name;
}

const struct frame_name *first_own_function(const struct named_stack *stack, size_t index,
                                            enum throw_language language) {
  const struct frame_name *name = NULL;
  for (; name == NULL && index < stack->count; index++)
    if (!is_runtime_module(module_of_frame(stack->namer, stack->frames[index])))
      name = own_function(stack_frame_name(stack, index), language);
  return name;
}

/* The first function from a frame outwards that is neither Lua's nor LuaJIT's. */
static const struct frame_name *lua_caller(const struct named_stack *stack, size_t index,
                                           bool *passes_lua_code) {
  /* A stripped program may have LuaJIT in it, whose inner functions are then nameless. */
  for (bool is_innermost = index == 0; index < stack->count; index++) {
    const struct frame_name *name = stack_frame_name(stack, index);
    const bool is_lua = is_lua_code(name, LANGUAGE_LUA);
    *passes_lua_code |= is_lua;
    is_innermost &= name->function == NULL && !is_lua;
    if (!is_lua && !is_innermost && (name = own_function(name, LANGUAGE_LUA)) != NULL)
      return name;
  }
  return NULL;
}

static void find_thrower(struct throw_path *path) {
  const struct named_stack *stack = &path->stack;
  const enum throw_language language = path->type.language;
  /* A sanitizer may stand between the runtime and the unwinder. */
  for (size_t i = 0; language == LANGUAGE_CXX && i < 2 && i < stack->count; i++)
    path->is_rethrow |= is_rethrowing_function(stack_frame_name(stack, i));
  bool is_in_lua = false;
  path->thrower = language == LANGUAGE_LUA
                      ? lua_caller(stack, 0, &is_in_lua)
                      : first_own_function(stack, language == LANGUAGE_OTHER ? 0 : 1, language);
  path->thrown_in_lua = is_in_lua ? LUA_CERTAINLY : LUA_NONE;
  if (path->thrower == NULL)
    path->thrower = stack_frame_name(stack, stack->count > 1 ? 1 : 0);
}

static bool is_same_text(const char *left, const char *right) {
  return left == right || (left != NULL && right != NULL && strcmp(left, right) == 0);
}

/* Whether two places are in one copy of a function that was inlined. */
static bool share_function(const struct frame_name *left, const struct frame_name *right) {
  for (bool is_call = false; left != NULL && right != NULL; is_call = true) {
    if (!is_same_text(left->symbol, right->symbol) || (is_call && left->line != right->line))
      return false;
    left = left->inlined_at;
    right = right->inlined_at;
  }
  return left == right;
}

/* Of the functions in one frame, the innermost that holds the catch block too; or in Rust, the one
   that is catch_unwind. Failing both, the one that has the frame. */
static const struct frame_name *function_with_handler(const struct throw_path *path,
                                                      const struct frame_name *call) {
  struct frame_namer *namer = path->stack.namer;
  const uint64_t seen = snapshot_item(namer->snapshot, path->reference, ITEM_PATH)->call_in_handler;
  for (; call->inlined_at != NULL; call = call->inlined_at) {
    if (call->function != NULL && strstr(call->function, "std::panic::catch_unwind") != NULL)
      return call;
    for (const struct frame_name *handler = name_frame(namer, seen, false); handler != NULL;
         handler = handler->inlined_at)
      if (share_function(call, handler))
        return call;
  }
  return call;
}

static void find_catcher(struct throw_path *path, const struct frame_name *name) {
  const enum throw_language language = path->type.language;
  const struct named_stack *stack = &path->stack;
  const size_t caller = path->end_index + 1;
  const struct frame_name *own;
  if (is_lua_code(name, language)) {
    /* lua_pcall and Lua's own pcall have their handlers in one frame. */
    path->ended_in_lua =
        caller < stack->count && is_protected_lua_call(stack_frame_name(stack, caller))
            ? LUA_PERHAPS
            : LUA_CERTAINLY;
    own = lua_caller(stack, caller, &(bool){false});
  } else {
    name = function_with_handler(path, name);
    own = own_function(name, language);
    /* Its handlers are always in the runtime, which the program has asked to catch. */
    if (own == NULL && language == LANGUAGE_RUST)
      own = first_own_function(stack, caller, language);
  }
  path->ender = own != NULL ? own : name;
}

static const struct recorded_path *recorded_at(struct frame_namer *namer, uint32_t reference) {
  const struct recorded_item *item = snapshot_item(namer->snapshot, reference, ITEM_PATH);
  return item != NULL ? (const void *)item->key : NULL;
}

void path_set_outcome(struct throw_path *path, enum throw_outcome outcome) {
  struct frame_namer *namer = path->stack.namer;
  const uint64_t frame = recorded_at(namer, path->reference)->end_frame;
  path->outcome = outcome;
  if (frame == 0)
    return;
  path->ender = path->end_index < path->stack.count
                    ? stack_frame_name(&path->stack, path->end_index)
                    : name_frame(namer, frame, false);
  if (!outcome_is_failure(outcome))
    find_catcher(path, path->ender);
}

static bool read_own_parts(struct frame_namer *namer, uint32_t reference, struct throw_path *path) {
  const struct recorded_item *item = snapshot_item(namer->snapshot, reference, ITEM_PATH);
  const struct recorded_path *recorded = recorded_at(namer, reference);
  *path = (struct throw_path){.reference = reference};
  if (item == NULL || recorded->outcome > OUTCOME_UNKNOWN ||
      !find_type(namer, recorded->type, recorded->outcome == OUTCOME_FORCED, &path->type))
    return false;
  path->stack = (struct named_stack){namer, recorded->frames, recorded_frame_count(item),
                                     recorded->is_cut != 0, false};
  path->status = recorded->status;
  path->end_index = recorded->end_frame != 0 ? recorded->end_index : SIZE_MAX;
  find_thrower(path);
  const bool aborts = path->type.language == LANGUAGE_RUST && recorded->outcome == OUTCOME_CAUGHT &&
                      is_rust_abort(namer, recorded->end_frame);
  path_set_outcome(path, aborts ? OUTCOME_NOEXCEPT : recorded->outcome);
  return true;
}

const struct throw_path *path_read_origin(struct frame_namer *namer, uint32_t reference) {
  struct throw_path *path = reference != 0 ? arena_allocate(&namer->arena, 1, sizeof *path) : NULL;
  return path != NULL && read_own_parts(namer, reference, path) ? path : NULL;
}

bool path_read(struct frame_namer *namer, uint32_t reference, struct throw_path *path) {
  if (!read_own_parts(namer, reference, path))
    return false;
  const struct throw_path *during = path_read_origin(namer, recorded_at(namer, reference)->during);
  path->during = during != NULL ? during->type.name : NULL;
  path->origin = path_read_origin(namer, recorded_at(namer, reference)->origin);
  return true;
}

bool path_is_terminate_handlers(const struct throw_path *path) {
  enum { HANDLER = 1, FARTHEST_CALLER = 4 };
  const struct named_stack *stack = &path->stack;
  if (!path->is_rethrow || path->end_index != HANDLER || stack->count <= HANDLER ||
      !is_runtime_function(stack_frame_name(stack, HANDLER), LANGUAGE_CXX))
    return false;
  for (size_t i = HANDLER + 1; i <= FARTHEST_CALLER && i < stack->count; i++)
    if (is_terminating_function(stack_frame_name(stack, i)))
      return true;
  return false;
}
