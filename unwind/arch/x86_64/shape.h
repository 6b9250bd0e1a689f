/* Shapes on x86-64. Slot N is the word at CFA - 8 * N, and slot 1 holds the return address.

   Above the core's flags, four bits give the slot of %rbp, or 0. Then comes a list, with four bits
   for each of slots 2 to 13: the register saved there, LIST_HOLE, or 0 at the list's end. */
#pragma once

enum {
  NIBBLE_BITS = 4,
  NIBBLE = 15,
  SHAPE_LIST_SHIFT = SHAPE_FLAG_BITS + NIBBLE_BITS,
  FIRST_LISTED_SLOT = 2,
  LAST_LISTED_SLOT = 13,
  LIST_HOLE = UNCOIL_RSP,
  MS_ABI_REGISTERS =
      1 << UNCOIL_RSI | 1 << UNCOIL_RDI, /* Windows' convention preserves these too. */
  /* Tables go on naming the slots that an epilogue has popped. */
  SHAPE_OVERHANG_BYTES = (LAST_LISTED_SLOT - 1) * SLOT_BYTES,
};

struct saves {
  uint64_t slots; /* Four bits for each register: its slot, or 0. */
  bool has_return_address;
};

/* DW_CFA_def_cfa %rsp, 8; DW_CFA_offset %rip, 1. */
#define FIRST_INSTRUCTIONS "\x0c\x07\x08\x90\x01"
#define FIRST_SAVES ((struct saves){.has_return_address = true})
enum { FIRST_CFA_OFFSET = SLOT_BYTES };

ALWAYS_INLINE bool alignments_are_usual(uint64_t code_alignment, uint64_t data_alignment) {
  return code_alignment == 1 && data_alignment == (uint64_t)-SLOT_BYTES;
}

ALWAYS_INLINE bool saves_set(struct saves *saves, uint64_t number, uint64_t distance) {
  if (number >= UNCOIL_RIP) {
    saves->has_return_address = distance == SLOT_BYTES;
    return number == UNCOIL_RIP;
  }
  const uint64_t slot = distance / SLOT_BYTES;
  saves->slots &= ~((uint64_t)NIBBLE << number * NIBBLE_BITS);
  saves->slots |= slot << number * NIBBLE_BITS;
  return ((CALLEE_SAVED_REGISTERS | MS_ABI_REGISTERS) >> number & 1) != 0 &&
         distance % SLOT_BYTES == 0 && slot != 1 && slot <= LAST_LISTED_SLOT;
}

ALWAYS_INLINE uint64_t saves_get(const struct saves *saves, uint64_t number) {
  return SLOT_BYTES * (number >= UNCOIL_RIP ? saves->has_return_address
                                            : saves->slots >> number * NIBBLE_BITS & NIBBLE);
}

ALWAYS_INLINE bool saves_toggle_signing(struct saves *saves) {
  (void)saves;
  return false;
}

ALWAYS_INLINE bool saves_have_scratch(const struct saves *saves) {
  return (saves_get(saves, UNCOIL_RSI) | saves_get(saves, UNCOIL_RDI)) != 0;
}

ALWAYS_INLINE register_set shape_scratch(uint64_t shape) {
  register_set listed = 0;
  for (uint64_t list = shape >> SHAPE_LIST_SHIFT; list != 0; list >>= NIBBLE_BITS)
    listed |= REGISTER_BIT(list & NIBBLE);
  return listed & MS_ABI_REGISTERS;
}

ALWAYS_INLINE bool shape_from_saves(const struct saves *saves, uint8_t marks, uint64_t cfa_offset,
                                    uint64_t *shape) {
  (void)marks;
  uint64_t list = 0;
  uint64_t taken = 0;
  for (uint64_t rest = saves->slots; rest != 0;) {
    const uint32_t number = (uint32_t)__builtin_ctzll(rest) / NIBBLE_BITS;
    const uint64_t slot = rest >> number * NIBBLE_BITS & NIBBLE;
    const uint64_t shift = (slot - FIRST_LISTED_SLOT) * NIBBLE_BITS;
    if ((taken >> shift & 1) != 0)
      return false;
    list |= (uint64_t)number << shift;
    taken |= (uint64_t)NIBBLE << shift;
    rest ^= slot << number * NIBBLE_BITS;
  }
  if (taken != 0)
    list |= UINT64_MAX / NIBBLE * LIST_HOLE & ~taken & UINT64_MAX >> __builtin_clzll(taken);
  *shape |= list << SHAPE_LIST_SHIFT | saves_get(saves, UNCOIL_RBP) / SLOT_BYTES << SHAPE_FLAG_BITS;
  return saves->has_return_address && cfa_offset >= SLOT_BYTES;
}

ALWAYS_INLINE uint64_t shape_depth(uint64_t shape) {
  uint64_t depth = SLOT_BYTES;
  for (uint64_t list = shape >> SHAPE_LIST_SHIFT; list != 0; list >>= NIBBLE_BITS)
    depth += SLOT_BYTES;
  return depth;
}

ALWAYS_INLINE uint64_t shape_return_address(uint64_t shape, uint64_t cfa, bool is_throw) {
  (void)shape, (void)is_throw;
  return load_word(cfa - SLOT_BYTES);
}

ALWAYS_INLINE void shape_step(uint64_t shape, uint64_t cfa, uint64_t *value, uint64_t *saved_at) {
  uint64_t slot = cfa - (uint64_t)FIRST_LISTED_SLOT * SLOT_BYTES;
  for (uint64_t list = shape >> SHAPE_LIST_SHIFT; list != 0; list >>= NIBBLE_BITS) {
    value[list & NIBBLE] = load_word(slot);
    if (saved_at != NULL)
      saved_at[list & NIBBLE] = slot;
    slot -= SLOT_BYTES;
  }
  if (saved_at != NULL)
    saved_at[UNCOIL_RIP] = cfa - SLOT_BYTES;
}

/* An outline has the CFA offset in its low 24 bits. The high byte is how far below the return
   address %rbp is saved, negated, or 0. */
enum { OUTLINE_OFFSET_BITS = 24 };

ALWAYS_INLINE uint32_t outline_of_shape(uint64_t shape, uint32_t cfa_offset) {
  const uint32_t rbp_slot = shape >> SHAPE_FLAG_BITS & NIBBLE;
  const uint32_t below = rbp_slot == 0 ? 0 : (rbp_slot - 1) * SLOT_BYTES;
  return cfa_offset >> OUTLINE_OFFSET_BITS != 0 ? 0 : -below << OUTLINE_OFFSET_BITS | cfa_offset;
}

ALWAYS_INLINE uint64_t outline_cfa_offset(uint32_t outline) {
  return outline % (1 << OUTLINE_OFFSET_BITS);
}

ALWAYS_INLINE uint64_t outline_rbp_offset(uint32_t outline) {
  return (uint64_t)((int64_t)(int32_t)outline >> OUTLINE_OFFSET_BITS);
}

ALWAYS_INLINE uint64_t outline_depth(uint32_t outline) {
  return SLOT_BYTES - outline_rbp_offset(outline);
}

ALWAYS_INLINE uint64_t outline_step(uint32_t outline, uint64_t cfa, uint64_t *fp) {
  const uint64_t return_slot = cfa - SLOT_BYTES;
  const uint64_t rbp_offset = outline_rbp_offset(outline);
  /* Which functions save %rbp is hard to predict, and compilers would make a branch of this. */
  __asm__("testq %1, %1; cmovnzq %2, %0"
          : "+r"(*fp)
          : "r"(rbp_offset), "m"(*(const uint64_t *)pointer_at(return_slot + rbp_offset))
          : "cc");
  return load_word(return_slot);
}
