/* What the instructions around a frame say about its caller. */
#include "unwind/arch/x86_64/code_bytes.h"

enum { SHORTEST_CALL = 2, LONGEST_CALL = 8, NO_REGISTER = UNCOIL_REGISTER_COUNT };
enum { REX = 0x40, REX_BASE = 1, REX_INDEX = 2, INDIRECT = 0xff };

/* Calls and jumps take the same operands. */
struct branch_kind {
  uint8_t direct_opcode, indirect_operation;
};

static const struct branch_kind calls = {0xe8, 2}, jumps = {0xe9, 4};

/* The target is base + (index << scale) + displacement, or the word at that address. */
struct call {
  int32_t displacement;
  uint8_t base, index, scale;
  bool through_memory;
};

static bool decode_displacement(const uint8_t *at, const uint8_t *end, size_t size,
                                struct call *call) {
  if ((size_t)(end - at) != size)
    return false;
  if (size == sizeof call->displacement)
    __builtin_memcpy(&call->displacement, at, sizeof call->displacement);
  else if (size != 0)
    call->displacement = (int32_t)*at - (*at < 0x80 ? 0 : 0x100);
  return true;
}

/* Whether one such branch fills [at, end), which is at least SHORTEST_CALL bytes. */
static bool decode(const uint8_t *at, const uint8_t *end, struct branch_kind kind,
                   struct call *call) {
  enum { MODE_REGISTER = 3, HAS_INDEX_BYTE = 4, ONLY_DISPLACEMENT = 5 };
  *call = (struct call){.base = UNCOIL_RIP, .index = NO_REGISTER};
  if (*at == kind.direct_opcode)
    return decode_displacement(at + 1, end, 4, call);
  const unsigned rex = (*at & 0xf0) == REX ? *at++ : 0;
  if (end - at < SHORTEST_CALL || at[0] != INDIRECT || (at[1] >> 3 & 7) != kind.indirect_operation)
    return false;
  const unsigned mode = at[1] >> 6;
  unsigned base = at[1] & 7;
  at += 2;
  call->through_memory = mode != MODE_REGISTER;
  if (call->through_memory && base == HAS_INDEX_BYTE) {
    if (at == end)
      return false;
    const uint8_t index = dwarf_number(*at >> 3, (rex & REX_INDEX) != 0);
    call->base = NO_REGISTER;
    call->index = index == UNCOIL_RSP ? NO_REGISTER : index;
    call->scale = *at >> 6;
    base = *at++ & 7;
  }
  if (mode == 0 && base == ONLY_DISPLACEMENT)
    return decode_displacement(at, end, 4, call);
  call->base = dwarf_number(base, (rex & REX_BASE) != 0);
  return decode_displacement(at, end, mode == 1 ? 1 : mode == 2 ? 4 : 0, call);
}

/* What a register held before the call, which has only pushed `address` and jumped. */
static uint64_t value_at_call(const uncoil_registers *frame, uint64_t address, uint8_t number) {
  if (number == UNCOIL_RIP)
    return address;
  if (!register_is_known(frame, number))
    return 0;
  return frame->value[number] + (number == UNCOIL_RSP ? sizeof address : 0);
}

static bool leads_to(const struct call *call, const struct memory *code, uint64_t address,
                     const uncoil_registers *frame) {
  uint64_t target = value_at_call(frame, address, call->base) +
                    (value_at_call(frame, address, call->index) << call->scale) +
                    (uint64_t)(int64_t)call->displacement;
  return (!call->through_memory || memory_read_word(code, target, &target)) &&
         target == frame->value[UNCOIL_RIP];
}

/* The bytes before an address, with zeros for any that precede their mapping. */
struct lead_in {
  uint8_t bytes[LONGEST_CALL];
};

static bool read_lead_in(const struct memory *code, uint64_t address, struct lead_in *lead_in) {
  if (code->read(code->data, address - LONGEST_CALL, lead_in->bytes, LONGEST_CALL))
    return true;
  const size_t size = address % PAGE_BYTES;
  *lead_in = (struct lead_in){0};
  return size != 0 && size < LONGEST_CALL &&
         code->read(code->data, address - size, lead_in->bytes + LONGEST_CALL - size, size);
}

/* Code cannot be decoded backwards, so each length is tried. A null `frame` accepts any target. */
static bool ends_in_branch(const struct lead_in *lead_in, struct branch_kind kind,
                           const struct memory *code, uint64_t address,
                           const uncoil_registers *frame) {
  const uint8_t *end = lead_in->bytes + LONGEST_CALL;
  struct call call;
  for (size_t length = SHORTEST_CALL; length <= LONGEST_CALL; length++)
    if (decode(end - length, end, kind, &call) &&
        (frame == NULL || leads_to(&call, code, address, frame)))
      return true;
  return false;
}

/* The last bytes of Intel's recommended no-ops, and of the instructions that nothing runs past. */
static bool ends_in_filler(const struct lead_in *lead_in) {
  static const struct {
    uint8_t size, bytes[LONGEST_CALL];
  } fillers[] = {{1, {0x90}},
                 {3, {0x0f, 0x1f, 0x00}},
                 {4, {0x0f, 0x1f, 0x40}},
                 {5, {0x0f, 0x1f, 0x44}},
                 {7, {0x0f, 0x1f, 0x80}},
                 {8, {0x0f, 0x1f, 0x84}},
                 {1, {0xc3}} /* ret */,
                 {1, {0xcc}} /* int3 */,
                 {1, {0xf4}} /* hlt */,
                 {2, {0x0f, 0x0b}} /* ud2 */};
  for (size_t i = 0; i < COUNT_OF(fillers); i++) {
    const uint8_t *bytes = lead_in->bytes + LONGEST_CALL - fillers[i].size;
    size_t same = 0;
    while (same < fillers[i].size && bytes[same] == fillers[i].bytes[same])
      same++;
    if (same == fillers[i].size)
      return true;
  }
  return false;
}

enum precursor precursor_of(const struct memory *code, uint64_t address) {
  enum { SHORT_JUMP = 0xeb };
  struct lead_in lead_in;
  if (!read_lead_in(code, address, &lead_in))
    return PRECURSOR_OTHER;
  if (ends_in_branch(&lead_in, calls, code, address, NULL))
    return PRECURSOR_CALL;
  return lead_in.bytes[LONGEST_CALL - 2] == SHORT_JUMP || ends_in_filler(&lead_in) ||
                 ends_in_branch(&lead_in, jumps, code, address, NULL)
             ? PRECURSOR_BREAK
             : PRECURSOR_OTHER;
}

/* push %rbp; mov %rsp, %rbp, as assemblers encode it and as HotSpot and V8 may. */
bool code_is_prologue(const struct memory *code, uint64_t address) {
  return CODE_IS(code, address, "\x55\x48\x89\xe5") || CODE_IS(code, address, "\x55\x48\x8b\xec");
}

/* Go's runtime.goexit: int3 (padding); nop; HERE: call; nop. */
bool code_starts_goroutine(const struct memory *code, uint64_t address) {
  return CODE_IS(code, address - 2, "\xcc\x90\xe8") && CODE_IS(code, address + 5, "\x90\xcc");
}

/* Whether the frame has run nothing since the call that the stack's top returns from. That is so
   after a call into data, and at the start of a function with any prologue. */
static bool was_just_called(const uncoil_registers *frame, const struct memory *code,
                            const struct memory *stack) {
  uint64_t top;
  struct lead_in lead_in;
  return memory_read_word(stack, frame->value[UNCOIL_RSP], &top) &&
         read_lead_in(code, top, &lead_in) && ends_in_branch(&lead_in, calls, code, top, frame);
}

uncoil_status caller_of_frameless(const uncoil_registers *frame, const struct memory *code,
                                  const struct memory *stack, struct caller *caller) {
  const uint64_t ip = frame->value[UNCOIL_RIP];
  uint8_t opcode;
  if (was_just_called(frame, code, stack))
    return caller_by_stack_top(frame, 0, stack, caller);
  if (code_is_prologue(code, ip - 1))
    return caller_by_stack_top(frame, 1, stack, caller);
  const bool has_pushed_nothing =
      code_is_prologue(code, ip) ||
      (CODE_IS(code, ip, ENDBR64) && code_is_prologue(code, ip + sizeof ENDBR64 - 1)) ||
      !code->read(code->data, ip, &opcode, 1) /* A call through a wild pointer. */ ||
      opcode == 0xc3 /* ret */;
  return has_pushed_nothing ? caller_by_stack_top(frame, 0, stack, caller) : UNCOIL_NO_TABLE;
}
