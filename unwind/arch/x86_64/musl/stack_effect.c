#include "unwind/arch/x86_64/musl/stack_effect.h"

enum { LONGEST = 15, OPERAND_SIZE_PREFIX = 0x66, ESCAPE = 0x0f, TWO_BYTES = 0x100 };
enum { REX_B = 1, REX_R = 4, REX_W = 8 };

/* What follows each opcode, and then each that has ESCAPE before it (Intel's manual, volume 2,
   appendix A). m: a ModRM operand. 1: one byte. 4: four, or two after the prefix. B and D: the ModRM
   and then one of those. 8: up to eight. t: as B or D for `test`, else as m. p and r: a prefix and REX,
   so another opcode. x: nothing that we follow. */
static const char forms[] = "mmmm14xxmmmm14xx"
                            "mmmm14xxmmmm14xx"
                            "mmmm14pxmmmm14px"
                            "mmmm14pxmmmm14px"
                            "rrrrrrrrrrrrrrrr"
                            "................"
                            "xxxmpppp4D1Bxxxx"
                            "1111111111111111"
                            "BDxBmmmmmmmmmmmx"
                            "..........x.xx.."
                            "xxxx....14......"
                            "1111111188888888"
                            "BBx.xxBDxxxxxxxx"
                            "mmmmxxx.mmmmmmmm"
                            "xxxxxxxx44x1xxxx"
                            "pxppx.tt..xx..mm"

                            "xxxxx.xxxxxxxmxx"
                            "mmmmmmmmmmmmmmmm"
                            "xxxxxxxxmmmmmmmm"
                            "x.xxxxxxxxxxxxxx"
                            "mmmmmmmmmmmmmmmm"
                            "mmmmmmmmmmmmmmmm"
                            "mmmmmmmmmmmmmmmm"
                            "BBBBmmm.xxxxmmmm"
                            "4444444444444444"
                            "mmmmmmmmmmmmmmmm"
                            "xx.mBmxxxxxmBmmm"
                            "mmxmxxmmmxBmmmmm"
                            "mmBmBBBm........"
                            "mmmmmmmmmmmmmmmm"
                            "mmmmmmmmmmmmmmmm"
                            "mmmmmmmmmmmmmmmx";

struct decoded {
  uint32_t opcode, rex, size;
  uint32_t mode, reg, rm; /* The fields of ModRM. */
  int64_t last;           /* The last constant in it: an immediate, or else a displacement. */
};

static void take_constant(const uint8_t *bytes, uint32_t size, struct decoded *found) {
  if (size != 0) {
    int32_t value = 0;
    __builtin_memcpy(&value, bytes + found->size, sizeof value);
    found->last = size == 1 ? (int8_t)value : value;
  }
  found->size += size;
}

static void take_modrm(const uint8_t *bytes, struct decoded *found) {
  const uint32_t byte = bytes[found->size++];
  found->mode = byte >> 6;
  found->reg = byte >> 3 & 7;
  found->rm = byte & 7;
  const uint32_t base = found->mode != 3 && found->rm == 4 ? bytes[found->size++] & 7U : found->rm;
  const bool is_long = found->mode == 2 || (found->mode == 0 && base == 5);
  take_constant(bytes, is_long ? 4 : found->mode == 1, found);
}

static bool decode_any(const struct memory *code, uint64_t address, struct decoded *found) {
  uint8_t bytes[2 * LONGEST] = {0};
  if (!code->read(code->data, address, bytes, LONGEST))
    return false;
  uint32_t word_size = 4;
  for (; forms[bytes[found->size]] == 'p'; found->size++)
    word_size = bytes[found->size] == OPERAND_SIZE_PREFIX ? 2 : word_size;
  found->rex = forms[bytes[found->size]] == 'r' ? bytes[found->size++] : 0;
  found->opcode = bytes[found->size++];
  if (found->opcode == ESCAPE)
    found->opcode = TWO_BYTES + (uint32_t)bytes[found->size++];
  const bool is_wide = (found->rex & REX_W) != 0;
  char form = forms[found->opcode];
  if (form == 'm' || form == 'B' || form == 'D' || form == 't')
    take_modrm(bytes, found);
  if (form == 't' && found->reg == 0)
    form = found->opcode % 2 == 0 ? '1' : '4';
  if (form == '1' || form == 'B')
    take_constant(bytes, 1, found);
  else if (form == '4' || form == 'D' || form == '8')
    take_constant(bytes, !is_wide ? word_size : form == '8' ? 8 : 4, found);
  return form != 'x' && form != 'p' && form != 'r' && found->size <= LONGEST;
}

static bool writes_stack_pointer(const struct decoded *found) {
  const uint32_t opcode = found->opcode;
  const bool in_reg = dwarf_number(found->reg, (found->rex & REX_R) != 0) == UNCOIL_RSP;
  const bool in_rm = dwarf_number(found->rm, (found->rex & REX_B) != 0) == UNCOIL_RSP;
  const bool has_direction = opcode < 0x40 || opcode == 0x89 || opcode == 0x8b;
  if ((found->rex & REX_W) == 0 || opcode >= TWO_BYTES)
    return false;
  return opcode == 0x8d /* lea */ || (has_direction && (opcode & 2) != 0)
             ? in_reg
             : in_rm && found->mode == 3;
}

/* The opcode 0xff, whose `reg` field says what it does. Only a slot beside the code is read. */
static struct stack_effect indirect_effect(const struct memory *code, const struct decoded *found,
                                           uint64_t slot) {
  enum { INCREMENT, DECREMENT, CALL, JUMP = 4, PUSH = 6 };
  uint64_t target = 0;
  if (found->reg == PUSH)
    return (struct stack_effect){DOES_PUSH, found->size, UNCOIL_RIP};
  if (found->reg <= DECREMENT)
    return (struct stack_effect){DOES_ADD, found->size, 0};
  const bool is_known = found->mode == 0 && found->rm == 5 && memory_read_word(code, slot, &target);
  return (struct stack_effect){found->reg == CALL               ? DOES_CALL
                               : found->reg == JUMP && is_known ? DOES_JUMP
                                                                : DOES_UNKNOWN,
                               found->size, target};
}

struct stack_effect stack_effect_at(const struct memory *code, uint64_t address) {
  enum { ADD = 0, SUBTRACT = 5 };
  struct decoded found = {0};
  if (!decode_any(code, address, &found))
    return (struct stack_effect){DOES_UNKNOWN, 0, 0};
  const uint32_t size = found.size;
  const uint64_t constant = (uint64_t)found.last, target = address + size + constant;
  switch (found.opcode) {
  case 0x50 ... 0x5f:
    return (struct stack_effect){found.opcode < 0x58 ? DOES_PUSH : DOES_POP, size,
                                 dwarf_number(found.opcode, (found.rex & REX_B) != 0)};
  case 0x68:
  case 0x6a:
    return (struct stack_effect){DOES_PUSH, size, UNCOIL_RIP};
  case 0x70 ... 0x7f:
  case TWO_BYTES + 0x80 ... TWO_BYTES + 0x8f:
    return (struct stack_effect){DOES_BRANCH, size, target};
  case 0xc3:
    return (struct stack_effect){DOES_RETURN, size, 0};
  case 0xe8:
    return (struct stack_effect){DOES_CALL, size, target};
  case 0xe9:
  case 0xeb:
    return (struct stack_effect){DOES_JUMP, size, target};
  case 0xff:
    return indirect_effect(code, &found, target);
  default:
    if (!writes_stack_pointer(&found))
      return (struct stack_effect){DOES_ADD, size, 0};
    const bool has_constant = found.opcode == 0x81 || found.opcode == 0x83;
    return (struct stack_effect){
        has_constant && (found.reg == ADD || found.reg == SUBTRACT) ? DOES_ADD : DOES_UNKNOWN, size,
        found.reg == ADD ? constant : -constant};
  }
}
