/* Shapes on AArch64. The saved registers lie together, but anywhere in the frame, so all is measured
   in slots from the saved x30. x29 is just below that. x19 to x28 make one run, and d8 to d15
   another: upwards from GCC, downwards from clang. The first run may have gaps, for alignment and for
   registers that are saved only on another path. So the Nth of its registers is in the Nth of its
   slots. */
#pragma once

/* Where each field begins. It ends where the next does. */
enum shape_field {
  SHAPE_IS_SIGNED = SHAPE_FLAG_BITS,
  SHAPE_SECOND_KEY,
  SHAPE_DESCENDS,
  SHAPE_FP_BELOW,                         /* 0 if x29 is not saved. */
  SHAPE_X_START = SHAPE_FP_BELOW + 2,     /* The first register's slot. Signed. */
  SHAPE_X_REGISTERS = SHAPE_X_START + 5,  /* A bit for each. */
  SHAPE_X_SLOTS = SHAPE_X_REGISTERS + 10, /* A bit for each, from the start. */
  SHAPE_D_START = SHAPE_X_SLOTS + 11,     /* d8's slot, or 0. Signed. */
  SHAPE_D_MORE = SHAPE_D_START + 5,       /* How many follow it. */
  SHAPE_DEPTH = SHAPE_D_MORE + 3,         /* Slots between x30's and the CFA. */
  SHAPE_END = 64,
};

enum {
  RUN_REGISTERS = UNCOIL_X29 - UNCOIL_X19,
  /* Clang saves d8 to d15 below where its frame pointer points. */
  SHAPE_OVERHANG_BYTES = 12 * SLOT_BYTES,
};

ALWAYS_INLINE uint64_t shape_field(uint64_t shape, uint32_t field, uint32_t next) {
  return shape << (SHAPE_END - next) >> (SHAPE_END - next + field);
}

ALWAYS_INLINE int64_t shape_signed_field(uint64_t shape, uint32_t field, uint32_t next) {
  return (int64_t)(shape << (SHAPE_END - next)) >> (SHAPE_END - next + field);
}

ALWAYS_INLINE bool shape_has(uint64_t shape, uint32_t bit) {
  return (shape >> bit & 1) != 0;
}

struct saves {
  /* For each register from x19 on: how many slots below the CFA it is, or 0. */
  uint16_t slot[UNCOIL_REGISTER_COUNT - UNCOIL_X19];
  bool is_signed;
};

/* DW_CFA_def_cfa sp, 0. */
#define FIRST_INSTRUCTIONS "\x0c\x1f\x00"
#define FIRST_SAVES ((struct saves){.is_signed = false})
enum { FIRST_CFA_OFFSET = 0 };

/* GNU as has 4 and -8, and LLVM 1 and -4. */
ALWAYS_INLINE bool alignments_are_usual(uint64_t code_alignment, uint64_t data_alignment) {
  return (code_alignment == 4 || code_alignment == 1) &&
         (-data_alignment == 8 || -data_alignment == 4);
}

ALWAYS_INLINE bool is_callee_saved(uint64_t number) {
  return number < UNCOIL_REGISTER_COUNT && (CALLEE_SAVED_REGISTERS >> number & 1) != 0;
}

ALWAYS_INLINE bool saves_set(struct saves *saves, uint64_t number, uint64_t distance) {
  if (!is_callee_saved(number) || (distance & ~((uint64_t)UINT16_MAX * SLOT_BYTES)) != 0)
    return false;
  saves->slot[number - UNCOIL_X19] = (uint16_t)(distance / SLOT_BYTES);
  return true;
}

ALWAYS_INLINE uint64_t saves_get(const struct saves *saves, uint64_t number) {
  return is_callee_saved(number) ? saves->slot[number - UNCOIL_X19] * (uint64_t)SLOT_BYTES : 0;
}

ALWAYS_INLINE bool saves_toggle_signing(struct saves *saves) {
  saves->is_signed = !saves->is_signed;
  return true;
}

ALWAYS_INLINE bool saves_have_scratch(const struct saves *saves) {
  (void)saves;
  return false;
}

ALWAYS_INLINE register_set shape_scratch(uint64_t shape) {
  (void)shape;
  return 0;
}

/* In shape.c. The first gives the port's bits, or UINT64_MAX. */
uint64_t encode_saves(const struct saves *saves);
uint64_t slots_below_return_address(uint64_t shape);

ALWAYS_INLINE uint64_t shape_return_depth(uint64_t shape) {
  return (shape >> SHAPE_DEPTH) * SLOT_BYTES + SLOT_BYTES;
}

ALWAYS_INLINE uint64_t shape_depth(uint64_t shape) {
  return shape_return_depth(shape) + slots_below_return_address(shape) * SLOT_BYTES;
}

ALWAYS_INLINE bool shape_from_saves(const struct saves *saves, uint8_t marks, uint64_t cfa_offset,
                                    uint64_t *shape) {
  const uint64_t bits = encode_saves(saves);
  if (bits == UINT64_MAX || cfa_offset < SLOT_BYTES ||
      shape_depth(bits) > cfa_offset + SHAPE_OVERHANG_BYTES)
    return false;
  *shape |= bits | (uint64_t)((marks & MARK_SECOND_KEY) != 0) << SHAPE_SECOND_KEY;
  return true;
}

ALWAYS_INLINE uint64_t shape_return_address(uint64_t shape, uint64_t cfa, bool is_throw) {
  const uint64_t address = load_word(cfa - shape_return_depth(shape));
  if (!shape_has(shape, SHAPE_IS_SIGNED))
    return address;
  return is_throw
             ? authenticated(address, cfa, shape_has(shape, SHAPE_SECOND_KEY) ? MARK_SECOND_KEY : 0)
             : without_signature(address);
}

ALWAYS_INLINE void load_saved(uint64_t number, uint64_t slot, uint64_t *value, uint64_t *saved_at) {
  value[number] = load_word(slot);
  if (saved_at != NULL)
    saved_at[number] = slot;
}

ALWAYS_INLINE void shape_step(uint64_t shape, uint64_t cfa, uint64_t *value, uint64_t *saved_at) {
  const uint64_t origin = cfa - shape_return_depth(shape);
  load_saved(UNCOIL_X30, origin, value, saved_at);
  if (saved_at != NULL)
    saved_at[UNCOIL_PC] = origin;
  const uint64_t fp_below = shape_field(shape, SHAPE_FP_BELOW, SHAPE_X_START);
  if (LIKELY(fp_below != 0))
    load_saved(UNCOIL_X29, origin - fp_below * SLOT_BYTES, value, saved_at);

  const uint64_t stride = shape_has(shape, SHAPE_DESCENDS) ? (uint64_t)-SLOT_BYTES : SLOT_BYTES;
  const uint64_t start =
      origin + (uint64_t)shape_signed_field(shape, SHAPE_X_START, SHAPE_X_REGISTERS) * SLOT_BYTES;
  uint64_t slots = shape >> SHAPE_X_SLOTS;
  for (uint64_t rest = shape_field(shape, SHAPE_X_REGISTERS, SHAPE_X_SLOTS); rest != 0;
       rest &= rest - 1, slots &= slots - 1)
    load_saved(UNCOIL_X19 + (uint64_t)__builtin_ctzll(rest),
               start + (uint64_t)__builtin_ctzll(slots) * stride, value, saved_at);

  const uint64_t d8 = (uint64_t)shape_signed_field(shape, SHAPE_D_START, SHAPE_D_MORE);
  if (UNLIKELY(d8 != 0))
    for (uint64_t i = 0; i <= shape_field(shape, SHAPE_D_MORE, SHAPE_DEPTH); i++)
      load_saved(UNCOIL_D8 + i, origin + d8 * SLOT_BYTES + i * stride, value, saved_at);
}

/* An outline has the CFA offset in slots, and then three of the shape's fields. */
enum { OUTLINE_FP_BELOW = 16, OUTLINE_IS_SIGNED = 18, OUTLINE_DEPTH };

ALWAYS_INLINE uint32_t outline_of_shape(uint64_t shape, uint32_t cfa_offset) {
  if ((cfa_offset & ~(uint32_t)(UINT16_MAX * SLOT_BYTES)) != 0)
    return 0;
  return (uint32_t)(cfa_offset / SLOT_BYTES |
                    shape_field(shape, SHAPE_FP_BELOW, SHAPE_X_START) << OUTLINE_FP_BELOW |
                    (uint64_t)shape_has(shape, SHAPE_IS_SIGNED) << OUTLINE_IS_SIGNED |
                    shape >> SHAPE_DEPTH << OUTLINE_DEPTH);
}

ALWAYS_INLINE uint64_t outline_cfa_offset(uint32_t outline) {
  return (uint16_t)outline * (uint64_t)SLOT_BYTES;
}

ALWAYS_INLINE uint64_t outline_fp_below(uint32_t outline) {
  return shape_field(outline, OUTLINE_FP_BELOW, OUTLINE_IS_SIGNED) * SLOT_BYTES;
}

ALWAYS_INLINE uint64_t outline_depth(uint32_t outline) {
  return ((uint64_t)(outline >> OUTLINE_DEPTH) + 1) * SLOT_BYTES + outline_fp_below(outline);
}

ALWAYS_INLINE uint64_t outline_step(uint32_t outline, uint64_t cfa, uint64_t *fp) {
  const uint64_t lowest = cfa - outline_depth(outline), below = outline_fp_below(outline);
  const uint64_t saved_fp = load_word(lowest), address = load_word(lowest + below);
  *fp = below != 0 ? saved_fp : *fp;
  return shape_has(outline, OUTLINE_IS_SIGNED) ? without_signature(address) : address;
}
