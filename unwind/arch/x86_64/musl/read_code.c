/* Finds a frame's caller by following the instructions of its function, and counting what they do to
   the stack pointer. musl has neither unwind tables nor frame pointers, so nothing else gets past it.

   Most frames are followed forwards, to a return. A function that never returns, such as abort, is
   followed from its start, which a return address on the stack gives. */
#include "unwind/arch/x86_64/code_bytes.h"
#include "unwind/arch/x86_64/musl/stack_effect.h"

enum { MAX_INSTRUCTIONS = 4096, MAX_WAITING = 16, SEEN_BITS = 12, WORD = sizeof(uint64_t) };
enum { NOT_SAVED = INT16_MIN };

/* One way through the code. Places on the stack are in words, from the stack pointer where it began. */
struct route {
  uint64_t ip;
  int16_t top;     /* The stack pointer. */
  int16_t highest; /* That it has been. What lies below this was written on the way. */
  int16_t at_call; /* At the last call. */
  int16_t saved[UNCOIL_RIP];
};

struct exploration {
  const struct memory *code;
  uint64_t goal; /* The address to reach, or 0 for a return. */
  int32_t goal_top, instructions_left;
  uint32_t waiting_count;
  struct route waiting[MAX_WAITING]; /* Branches not yet taken. */
  uint8_t seen[(1 << SEEN_BITS) / CHAR_BIT];
};

/* By a hash, so a target may be passed over. There are usually other ways. */
static bool is_new_target(struct exploration *search, uint64_t address) {
  const uint32_t bit = fold_address(address, SEEN_BITS);
  const bool is_new = (search->seen[bit / CHAR_BIT] >> bit % CHAR_BIT & 1) == 0;
  search->seen[bit / CHAR_BIT] |= (uint8_t)(1 << bit % CHAR_BIT);
  return is_new;
}

static bool move_top(struct route *route, int64_t bytes) {
  if (bytes % WORD != 0 || __builtin_add_overflow(route->top, bytes / WORD, &route->top))
    return false;
  if (route->top > route->highest)
    route->highest = route->top;
  return true;
}

/* Going to a return, a register's place is where it is popped from. From the start, it is where it was
   first pushed, unless a tail call has come between. */
static bool push_or_pop(const struct exploration *search, struct route *route, bool is_push,
                        uint64_t number) {
  if (number != UNCOIL_RIP) {
    int16_t *const saved = &route->saved[number];
    if (search->goal == 0 && !is_push && route->top == route->highest)
      *saved = route->top;
    else if (search->goal != 0 && is_push && *saved == NOT_SAVED)
      *saved = (int16_t)(route->top - 1);
    else if (search->goal != 0 && !is_push && *saved == route->top)
      *saved = NOT_SAVED;
  }
  return number != UNCOIL_RSP && move_top(route, is_push ? -WORD : WORD);
}

/* Follows one route until it arrives, which gives true, or is lost. */
static bool follow_route(struct exploration *search, struct route *route) {
  for (bool goes_on = true; goes_on && search->instructions_left-- > 0;) {
    if (route->ip == search->goal)
      return route->top == search->goal_top;
    const struct stack_effect effect = stack_effect_at(search->code, route->ip);
    route->ip += effect.size;
    switch (effect.does) {
    case DOES_UNKNOWN:
      return false;
    case DOES_RETURN:
      /* A function that calls has a frame. So if nothing was freed since, that call never returns,
         and we have run on into the next function. */
      return search->goal == 0 && route->top > route->at_call && route->top == route->highest;
    case DOES_ADD:
      goes_on = move_top(route, (int64_t)effect.operand);
      break;
    case DOES_PUSH:
    case DOES_POP:
      goes_on = push_or_pop(search, route, effect.does == DOES_PUSH, effect.operand);
      break;
    case DOES_CALL:
      if (route->top > route->at_call)
        route->at_call = route->top;
      break;
    case DOES_JUMP:
      goes_on = is_new_target(search, route->ip = effect.operand);
      break;
    case DOES_BRANCH:
      if (search->waiting_count < MAX_WAITING && is_new_target(search, effect.operand)) {
        search->waiting[search->waiting_count] = *route;
        search->waiting[search->waiting_count++].ip = effect.operand;
      }
      break;
    }
  }
  return false;
}

static NOINLINE bool find_route(const struct memory *code, uint64_t goal, int32_t goal_top,
                                struct route *route) {
  struct exploration search = {code, goal, goal_top, MAX_INSTRUCTIONS, .waiting_count = 0};
  for (size_t i = 0; i < COUNT_OF(route->saved); i++)
    route->saved[i] = NOT_SAVED;
  while (!follow_route(&search, route)) {
    if (search.waiting_count == 0)
      return false;
    *route = search.waiting[--search.waiting_count];
  }
  return true;
}

/* `origin` is the address of the route's place 0. */
static bool caller_by_route(const uncoil_registers *frame, const struct route *route,
                            uint64_t origin, uint64_t return_slot, const struct memory *stack,
                            struct caller *caller) {
  *caller = (struct caller){.registers = *frame,
                            .cfa = return_slot + WORD,
                            .return_slot = return_slot,
                            .found_by = UNCOIL_FOUND_BY_CODE};
  uncoil_registers *const registers = &caller->registers;
  registers->interrupted = 0;
  registers->known &= CALL_REGISTERS;
  registers->value[UNCOIL_RSP] = caller->cfa;
  for (uint32_t number = 0; number < COUNT_OF(route->saved); number++) {
    if ((CALLEE_SAVED_REGISTERS & REGISTER_BIT(number)) == 0 || route->saved[number] == NOT_SAVED)
      continue;
    const uint64_t place = origin + (uint64_t)(int64_t)route->saved[number] * WORD;
    if (!memory_read_word(stack, place, &registers->value[number]))
      return false;
    registers->known |= REGISTER_BIT(number);
  }
  registers_clear_unknown(registers);
  return memory_read_word(stack, return_slot, &registers->value[UNCOIL_RIP]);
}

/* Where the call before a return address leads, if that is fixed; or 0. */
static uint64_t callee_before(const struct memory *code, uint64_t address) {
  enum { DIRECT = 5, BY_SLOT = 6 };
  for (uint32_t size = DIRECT; size <= BY_SLOT && address > PAGE_BYTES; size++) {
    const struct stack_effect effect = stack_effect_at(code, address - size);
    if (effect.does == DOES_CALL && effect.size == size)
      return effect.operand;
  }
  return 0;
}

/* A stale return address will not do: its callee must lead here with just that much on the stack. */
static bool caller_from_start(const uncoil_registers *frame, const struct memory *code,
                              const struct memory *stack, struct caller *caller) {
  enum { LARGEST_FRAME_WORDS = 256 };
  uint64_t slot = frame->value[UNCOIL_RSP], address;
  for (int32_t words = 0; words < LARGEST_FRAME_WORDS && memory_read_word(stack, slot, &address);
       words++, slot += WORD) {
    struct route route = {.ip = callee_before(code, address)};
    if (route.ip != 0 && find_route(code, frame->value[UNCOIL_RIP], -words, &route))
      return caller_by_route(frame, &route, slot, slot, stack, caller);
  }
  return false;
}

/* musl calls main, or a thread's function, through a pointer, and passes the result to a function that
   never returns: call *POINTER; mov RESULT, ARGUMENT; call. */
static bool exits_with_result(const struct memory *code, uint64_t address) {
  return callee_before(code, address) == 0 &&
         (CODE_IS(code, address, "\x89\xc7\xe8") || CODE_IS(code, address, "\x48\x89\xc7\xe8") ||
          CODE_IS(code, address, "\x48\x63\xf8\xe8"));
}

uncoil_status caller_by_reading_code(const uncoil_registers *frame, const struct memory *code,
                                     const struct memory *stack, struct caller *caller) {
  const uint64_t ip = frame->value[UNCOIL_RIP], sp = frame->value[UNCOIL_RSP];
  struct route route = {.ip = ip, .at_call = frame->interrupted != 0 ? -1 : 0};
  if (find_route(code, 0, 0, &route) &&
      caller_by_route(frame, &route, sp, sp + (uint64_t)route.top * WORD, stack, caller)) {
    const uint64_t address = caller->registers.value[UNCOIL_RIP];
    if (precursor_of(code, address) == PRECURSOR_CALL || is_signal_trampoline(code, address))
      return UNCOIL_OK;
  }
  if (frame->interrupted == 0 && exits_with_result(code, ip))
    return UNCOIL_END_OF_STACK;
  return caller_from_start(frame, code, stack, caller) ? UNCOIL_OK : UNCOIL_NO_TABLE;
}
