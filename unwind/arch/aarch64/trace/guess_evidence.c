/* What the instructions around a frame say about its caller. */
#include "unwind/arch/aarch64/code_bytes.h"

#define SIGN_WITH_A UINT32_C(0xd503233f) /* paciasp */
#define SIGN_WITH_B UINT32_C(0xd503237f)
#define RET UINT32_C(0xd65f03c0)

/* blr, and its forms that authenticate. */
static bool is_indirect_call(uint32_t instruction) {
  return (instruction & 0xfefff000) == 0xd63f0000;
}

static bool is_call(uint32_t instruction) {
  return is_direct_call(instruction) || is_indirect_call(instruction);
}

/* b, br, ret and their kin. */
static bool is_jump(uint32_t instruction) {
  return is_direct_jump(instruction) || (instruction & 0xfebff000) == 0xd61f0000;
}

/* stp x29, x30, [sp, #-N]! */
static bool pushes_link(uint32_t instruction) {
  return (instruction & 0xffe07fff) == 0xa9a07bfd;
}

enum precursor precursor_of(const struct memory *code, uint64_t address) {
  const uint32_t last = instruction_at(code, address - INSTRUCTION_BYTES);
  if (is_call(last))
    return PRECURSOR_CALL;
  return is_jump(last) || last == NOP || (last & 0xffe0001f) == 0xd4200000 /* brk */
             ? PRECURSOR_BREAK
             : PRECURSOR_OTHER;
}

bool code_is_prologue(const struct memory *code, uint64_t address) {
  const uint32_t first = instruction_at(code, address);
  return pushes_link(first) || first == SIGN_WITH_A || first == SIGN_WITH_B || first == BTI_C;
}

/* Go's runtime.goexit: mov x0, x0; HERE: bl; and then padding. */
bool code_starts_goroutine(const struct memory *code, uint64_t address) {
  return instruction_at(code, address - INSTRUCTION_BYTES) == 0xaa0003e0 &&
         is_direct_call(instruction_at(code, address));
}

/* Whether it may be a call, or change sp: as a result, or as a base that it updates. */
static bool may_make_frame(uint32_t instruction) {
  const bool is_arithmetic =
      (instruction & 0x3f000000) == 0x11000000 || (instruction & 0x3fe00000) == 0x0b200000;
  const bool is_memory_access = (instruction & 0x0a000000) == 0x08000000;
  return instruction == 0 || is_call(instruction) ||
         (is_arithmetic && bits_of(instruction, 0, 5) == UNCOIL_SP) ||
         (is_memory_access && bits_of(instruction, 5, 5) == UNCOIL_SP);
}

/* Whether the call that x30 returns from leads a little way before the frame's address, and nothing
   between the two makes a frame. That is so in a leaf, and at the start of any function. */
static bool is_still_in_callee(const uncoil_registers *frame, const struct memory *code,
                               uint64_t link) {
  enum { LONGEST_LEAF = 1024 };
  const uint32_t call = instruction_at(code, link - INSTRUCTION_BYTES);
  const uint64_t pc = frame->value[UNCOIL_PC];
  uint64_t at = is_direct_call(call) ? branch_target(call, link - INSTRUCTION_BYTES)
                                     : frame->value[bits_of(call, 5, 5)];
  if (!is_call(call) || pc - at > LONGEST_LEAF)
    return false;
  while (at < pc && !may_make_frame(instruction_at(code, at)))
    at += INSTRUCTION_BYTES;
  return at == pc;
}

uncoil_status caller_of_frameless(const uncoil_registers *frame, const struct memory *code,
                                  const struct memory *stack, struct caller *caller) {
  (void)stack;
  const uint64_t pc = frame->value[UNCOIL_PC];
  const uint32_t last = instruction_at(code, pc - INSTRUCTION_BYTES),
                 next = instruction_at(code, pc);
  if (pushes_link(last))
    return caller_by_link(frame, -signed_bits_of(last, 15, 7) * SLOT_BYTES,
                          UNCOIL_FOUND_BY_STACK_TOP, caller);
  uint8_t byte;
  const bool has_pushed_nothing =
      code_is_prologue(code, pc) || next == RET || next == 0xd50323bf /* autiasp */ ||
      !code->read(code->data, pc, &byte, 1) /* A call through a wild pointer. */ ||
      is_still_in_callee(frame, code, without_signature(frame->value[UNCOIL_X30]));
  return has_pushed_nothing ? caller_by_link(frame, 0, UNCOIL_FOUND_BY_STACK_TOP, caller)
                            : UNCOIL_NO_TABLE;
}
