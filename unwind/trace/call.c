#include "unwind/trace/call.h"

enum { SHORTEST_CALL = 2, LONGEST_CALL = 8, NO_REGISTER = UNCOIL_REGISTER_COUNT };
enum { REX = 0x40, REX_BASE = 1, REX_INDEX = 2, CALL_DIRECT = 0xe8, CALL_INDIRECT = 0xff };

/* The target is base + (index << scale) + displacement, or the word at that address. */
struct call {
  int32_t displacement;
  uint8_t base, index, scale;
  bool through_memory;
};

static uint8_t dwarf_number(unsigned encoding, bool is_extended) {
  static const uint8_t first_eight[] = {UNCOIL_RAX, UNCOIL_RCX, UNCOIL_RDX, UNCOIL_RBX,
                                        UNCOIL_RSP, UNCOIL_RBP, UNCOIL_RSI, UNCOIL_RDI};
  return is_extended ? (uint8_t)(UNCOIL_R8 + (encoding & 7)) : first_eight[encoding & 7];
}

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

/* Whether one call fills [at, end), which is at least SHORTEST_CALL bytes. */
static bool decode(const uint8_t *at, const uint8_t *end, struct call *call) {
  enum { MODE_REGISTER = 3, HAS_INDEX_BYTE = 4, ONLY_DISPLACEMENT = 5 };
  *call = (struct call){.base = UNCOIL_RIP, .index = NO_REGISTER};
  if (*at == CALL_DIRECT)
    return decode_displacement(at + 1, end, 4, call);
  const unsigned rex = (*at & 0xf0) == REX ? *at++ : 0;
  if (end - at < SHORTEST_CALL || at[0] != CALL_INDIRECT || (at[1] >> 3 & 7) != 2)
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

/* Code cannot be decoded backwards, so each length is tried. A null `frame` accepts any target. */
static bool find_call(const struct memory *code, uint64_t address, const uncoil_registers *frame) {
  uint8_t bytes[LONGEST_CALL];
  size_t size = sizeof bytes;
  if (!code->read(code->data, address - size, bytes, size)) {
    size = address % PAGE_BYTES; /* A mapping may begin with the call. */
    if (size > sizeof bytes || !code->read(code->data, address - size, bytes, size))
      return false;
  }
  struct call call;
  for (size_t length = SHORTEST_CALL; length <= size; length++)
    if (decode(bytes + size - length, bytes + size, &call) &&
        (frame == NULL || leads_to(&call, code, address, frame)))
      return true;
  return false;
}

bool follows_call(const struct memory *code, uint64_t address) {
  return find_call(code, address, NULL);
}

bool call_led_to_frame(const struct memory *code, uint64_t address, const uncoil_registers *frame) {
  return find_call(code, address, frame);
}
