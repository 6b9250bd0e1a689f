#include "unwind/throws/instruction.h"

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

/* What follows each one-byte opcode. m: operands. b, z, v: an immediate of 1, up to 4 or up to 8
   bytes. B, Z: operands and an immediate. t: the same for `test` alone. p: it is a prefix. */
static const char forms[16][17] = {
    "mmmmbz??mmmmbz??", "mmmmbz??mmmmbz??", "mmmmbzp?mmmmbzp?", "mmmmbzp?mmmmbzp?",
    "pppppppppppppppp", "................", "???mppppzZbB????", "bbbbbbbbbbbbbbbb",
    "BZ?Bmmmmmmmm?m??", "..........??????", "????....bz......", "bbbbbbbbvvvvvvvv",
    "BB?.??BZ?.??.???", "mmmm????mmmmmmmm", "????????zz?b????", "p?pp??tt??????mm",
};

static char form_of(uint32_t opcode) {
  const uint32_t map = opcode & (MAP_VECTOR - 1) & ~0xffU, low = opcode & 0xff;
  if (opcode == low)
    return forms[low / 16][low % 16];
  if (map != MAP_0F)
    return map == MAP_0F3A ? 'B' : map == MAP_0F38 ? 'm' : '?';
  if (low >= 0x80 && low <= 0x8f)
    return 'z';
  if (low == 0x05 || low == 0x0b || low == 0x31 || low == 0x77 || low == 0xa2 ||
      (low >= 0xc8 && low <= 0xcf))
    return '.';
  return (low >= 0x70 && low <= 0x73) || low == 0xa4 || low == 0xac || low == 0xba || low == 0xc2 ||
                 (low >= 0xc4 && low <= 0xc6)
             ? 'B'
             : 'm';
}

static uint32_t read_opcode(struct reader *code, uint8_t first, uint8_t *rex) {
  if (first == 0x0f) {
    const uint8_t second = read_byte(code);
    if (second != 0x38 && second != 0x3a)
      return MAP_0F + (uint32_t)second;
    return (second == 0x38 ? MAP_0F38 : MAP_0F3A) + (uint32_t)read_byte(code);
  }
  if (first != 0xc5 && first != 0xc4 && first != 0x62)
    return first;
  /* VEX or EVEX: the first byte has REX's bits inverted, and in the longer forms the map. */
  const uint8_t fields = read_byte(code);
  *rex = (uint8_t)(~fields >> 5 & (first == 0xc5 ? REX_R : REX_R | REX_X | REX_B));
  read_block(code, first == 0xc5 ? 0 : first == 0xc4 ? 1 : 2);
  const uint32_t map = first == 0xc5 ? 1 : fields & 7U;
  return MAP_VECTOR + (map <= 3 ? map * MAP_0F : 0) + read_byte(code);
}

static uint8_t extend(unsigned low_bits, uint8_t rex, uint8_t bit) {
  return (uint8_t)((low_bits & 7) | ((rex & bit) != 0 ? 8 : 0));
}

static void read_operands(struct reader *code, uint8_t rex, struct instruction *instruction) {
  const uint8_t modrm = read_byte(code), mode = modrm >> 6;
  instruction->has_operands = true;
  instruction->is_memory = mode != 3;
  instruction->reg = extend(modrm >> 3, rex, REX_R);
  instruction->rm = extend(modrm, rex, REX_B);
  if (mode == 3)
    return;
  bool is_long = mode == 2;
  if ((modrm & 7) == CPU_RSP) {
    const uint8_t sib = read_byte(code);
    const bool lacks_base = mode == 0 && (sib & 7) == CPU_RBP;
    is_long |= lacks_base;
    instruction->rm = lacks_base ? BASE_NONE : extend(sib, rex, REX_B);
    instruction->index = extend(sib >> 3, rex, REX_X);
    instruction->scale = (uint8_t)(instruction->index != CPU_RSP ? 1 << (sib >> 6) : 0);
  } else if (mode == 0 && (modrm & 7) == CPU_RBP) {
    is_long = true;
    instruction->rm = BASE_RIP;
  }
  if (is_long || mode == 1)
    instruction->displacement = (int32_t)(is_long ? read_signed(code, 4) : read_signed(code, 1));
}

bool instruction_read(struct reader *code, struct instruction *instruction) {
  *instruction = (struct instruction){0};
  uint8_t rex = 0, first;
  while (form_of(first = read_byte(code)) == 'p') {
    rex = first >> 4 == 4 ? first : 0;
    instruction->is_16_bit |= first == 0x66;
  }
  instruction->opcode = read_opcode(code, first, &rex);
  instruction->opcode_register = extend(instruction->opcode, rex, REX_B);
  char form = form_of(instruction->opcode);
  if (form == 'm' || form == 'B' || form == 'Z' || form == 't')
    read_operands(code, rex, instruction);
  if (form == 't' && instruction->reg % 8 < 2)
    form = instruction->opcode % 2 == 0 ? 'b' : 'z';
  const bool is_wide = instruction->is_64_bit = (rex & REX_W) != 0;
  if (form == 'b' || form == 'B')
    instruction->immediate = (int64_t)read_signed(code, 1);
  else if (form == 'v' && is_wide)
    instruction->immediate = (int64_t)read_signed(code, 8);
  else if (form == 'z' || form == 'Z' || form == 'v')
    instruction->immediate =
        (int64_t)(instruction->is_16_bit && !is_wide ? read_signed(code, 2) : read_signed(code, 4));
  return form != '?' && !code->failed;
}
