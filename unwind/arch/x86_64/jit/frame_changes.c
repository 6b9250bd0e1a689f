/* From what the code does to its frame, to call frame instructions. */
#include "unwind/core/dwarf/expression.h"
#include "unwind/core/dwarf/rules.h"
#include "unwind/jit/builder.h"
#include "unwind/jit/eh_frame_writer.h"

enum {
  GENERAL_REGISTERS = ALL_REGISTERS & ~POSITION_REGISTERS,
  SAVABLE_REGISTERS = GENERAL_REGISTERS | REGISTER_BIT(UNCOIL_RIP),
  BASE_REGISTERS = GENERAL_REGISTERS | REGISTER_BIT(UNCOIL_RSP),
};

static bool move_to(uncoil_jit_builder *builder, size_t offset) {
  if (builder == NULL || !builder_require_offset(builder, offset, builder->frame.offset))
    return false;
  builder->frame.offset = offset;
  return true;
}

static bool require_register(uncoil_jit_builder *builder, uncoil_register reg, uint32_t allowed) {
  return builder_require(
      builder, (uint32_t)reg < UNCOIL_REGISTER_COUNT && (allowed & REGISTER_BIT(reg)) != 0,
      UNCOIL_UNKNOWN_REGISTER);
}

static bool require_layout(uncoil_jit_builder *builder, bool holds) {
  return builder_require(builder, holds, UNCOIL_BAD_FRAME_SHAPE);
}

/* Starts an instruction that applies from the latest offset on, and returns where operands go. */
static struct writer *instruction(struct frame_description *frame, uint32_t opcode) {
  struct writer *out = &frame->instructions;
  const size_t distance = frame->offset - frame->location;
  frame->location = frame->offset;
  if (distance > UINT16_MAX) {
    put_byte(out, DW_CFA_advance_loc4);
    put_number(out, distance, 4);
  } else if (distance > UINT8_MAX) {
    put_byte(out, DW_CFA_advance_loc2);
    put_number(out, distance, 2);
  } else if (distance >= DW_CFA_advance_loc) {
    put_byte(out, DW_CFA_advance_loc1);
    put_byte(out, distance);
  } else if (distance != 0) {
    put_byte(out, DW_CFA_advance_loc + distance);
  }
  put_byte(out, opcode);
  return out;
}

static void put_expression(struct writer *out, const void *expression, size_t size) {
  put_uleb128(out, size);
  put_block(out, expression, size);
}

static void define_cfa(uncoil_jit_builder *builder, uncoil_register reg, int64_t depth) {
  struct frame_description *frame = &builder->frame;
  struct frame_layout *layout = &frame->now;
  if (layout->cfa == CFA_FROM_STACK && depth == layout->stack_depth) {
    put_uleb128(instruction(frame, DW_CFA_def_cfa_register), reg);
  } else if (depth >= 0) {
    put_uleb128(instruction(frame, DW_CFA_def_cfa), reg);
    put_uleb128(&frame->instructions, (uint64_t)depth);
  } else if (require_layout(builder, depth % DATA_ALIGNMENT == 0)) {
    put_uleb128(instruction(frame, DW_CFA_def_cfa_sf), reg);
    put_sleb128(&frame->instructions, depth / DATA_ALIGNMENT);
  }
  if (reg == UNCOIL_RSP) {
    layout->cfa = CFA_FROM_STACK;
    layout->stack_depth = depth;
  } else {
    layout->cfa = CFA_FROM_FRAME_REGISTER;
    layout->frame_register = reg;
    layout->frame_depth = depth;
  }
}

static bool set_stack_depth(uncoil_jit_builder *builder, int64_t depth) {
  struct frame_layout *layout = &builder->frame.now;
  if (!require_layout(builder, depth >= WORD_BYTES && depth <= INT32_MAX))
    return false;
  if (layout->cfa == CFA_FROM_STACK && depth != layout->stack_depth)
    put_uleb128(instruction(&builder->frame, DW_CFA_def_cfa_offset), (uint64_t)depth);
  layout->stack_depth = depth;
  return true;
}

static bool is_saved(const struct frame_layout *layout, uncoil_register reg) {
  return (layout->saved & REGISTER_BIT(reg)) != 0;
}

static void save(uncoil_jit_builder *builder, uncoil_register reg, int32_t slot) {
  struct frame_description *frame = &builder->frame;
  if (!require_layout(builder, slot % DATA_ALIGNMENT == 0))
    return;
  if (slot <= 0) {
    put_uleb128(instruction(frame, DW_CFA_offset + (uint32_t)reg),
                (uint64_t)(slot / DATA_ALIGNMENT));
  } else {
    put_uleb128(instruction(frame, DW_CFA_offset_extended_sf), reg);
    put_sleb128(&frame->instructions, slot / DATA_ALIGNMENT);
  }
  frame->now.saved |= REGISTER_BIT(reg);
  frame->now.pushed &= ~REGISTER_BIT(reg);
  frame->now.slot[reg] = slot;
}

/* A frame register that gets its old value back no longer leads to the CFA. */
static void restore(uncoil_jit_builder *builder, uncoil_register reg) {
  struct frame_layout *layout = &builder->frame.now;
  if (layout->cfa == CFA_FROM_FRAME_REGISTER && layout->frame_register == reg)
    define_cfa(builder, UNCOIL_RSP, layout->stack_depth);
  if (reg ==
      UNCOIL_RIP) /* libgcc takes DW_CFA_restore to mean "not saved", whatever the CIE says. */
    save(builder, reg, -WORD_BYTES);
  else
    instruction(&builder->frame, DW_CFA_restore + (uint32_t)reg);
  layout->saved &= ~REGISTER_BIT(reg);
}

/* A pushed word that %rsp has left behind is overwritten by the next call, so the register itself
   must have the caller's value. The frame register does not, until it is restored. */
static void move_stack(uncoil_jit_builder *builder, int64_t depth) {
  const struct frame_layout *layout = &builder->frame.now;
  if (!set_stack_depth(builder, depth))
    return;
  for (uncoil_register reg = 0; reg < UNCOIL_REGISTER_COUNT; reg++)
    if ((layout->saved & layout->pushed & REGISTER_BIT(reg)) != 0 && layout->slot[reg] < -depth &&
        !(layout->cfa == CFA_FROM_FRAME_REGISTER && layout->frame_register == reg))
      restore(builder, reg);
}

PUBLIC void uncoil_jit_push(uncoil_jit_builder *builder, size_t offset, uncoil_register reg) {
  if (!move_to(builder, offset) || !require_register(builder, reg, GENERAL_REGISTERS))
    return;
  struct frame_layout *layout = &builder->frame.now;
  if (!set_stack_depth(builder, layout->stack_depth + WORD_BYTES) || is_saved(layout, reg))
    return;
  save(builder, reg, (int32_t)-layout->stack_depth);
  layout->pushed |= REGISTER_BIT(reg);
}

PUBLIC void uncoil_jit_pop(uncoil_jit_builder *builder, size_t offset, uncoil_register reg) {
  if (!move_to(builder, offset) || !require_register(builder, reg, GENERAL_REGISTERS))
    return;
  const struct frame_layout *layout = &builder->frame.now;
  const int64_t slot = -layout->stack_depth;
  for (uncoil_register other = 0; other < UNCOIL_REGISTER_COUNT; other++)
    if (other != reg && is_saved(layout, other) && layout->slot[other] == slot &&
        (CALLEE_SAVED_REGISTERS & REGISTER_BIT(other)) != 0)
      require_layout(builder, false); /* The pops do not mirror the pushes. */
  move_stack(builder, layout->stack_depth - WORD_BYTES);
  if (is_saved(layout, reg) && layout->slot[reg] == slot)
    restore(builder, reg);
}

PUBLIC void uncoil_jit_allocate(uncoil_jit_builder *builder, size_t offset, int32_t bytes) {
  if (move_to(builder, offset))
    move_stack(builder, builder->frame.now.stack_depth + bytes);
}

PUBLIC void uncoil_jit_set_frame_register(uncoil_jit_builder *builder, size_t offset,
                                          uncoil_register reg, int32_t displacement) {
  if (move_to(builder, offset) && require_register(builder, reg, GENERAL_REGISTERS))
    define_cfa(builder, reg, builder->frame.now.stack_depth - displacement);
}

PUBLIC void uncoil_jit_reset_stack(uncoil_jit_builder *builder, size_t offset,
                                   int32_t displacement) {
  if (move_to(builder, offset) &&
      require_layout(builder, builder->frame.now.cfa == CFA_FROM_FRAME_REGISTER))
    move_stack(builder, builder->frame.now.frame_depth - displacement);
}

PUBLIC void uncoil_jit_save(uncoil_jit_builder *builder, size_t offset, uncoil_register reg,
                            int32_t slot) {
  if (move_to(builder, offset) && require_register(builder, reg, SAVABLE_REGISTERS))
    save(builder, reg, slot);
}

PUBLIC void uncoil_jit_restore(uncoil_jit_builder *builder, size_t offset, uncoil_register reg) {
  if (!move_to(builder, offset) || !require_register(builder, reg, SAVABLE_REGISTERS))
    return;
  const struct frame_layout *layout = &builder->frame.now;
  if (is_saved(layout, reg))
    restore(builder, reg);
  else /* Giving its word back may have restored it already. */
    require_layout(builder, (layout->pushed & REGISTER_BIT(reg)) != 0);
}

PUBLIC void uncoil_jit_set_cfa(uncoil_jit_builder *builder, size_t offset, uncoil_register reg,
                               int32_t displacement) {
  if (move_to(builder, offset) && require_register(builder, reg, BASE_REGISTERS) &&
      require_layout(builder, reg != UNCOIL_RSP || displacement >= WORD_BYTES))
    define_cfa(builder, reg, displacement);
}

PUBLIC void uncoil_jit_set_cfa_indirect(uncoil_jit_builder *builder, size_t offset,
                                        uncoil_register reg, int32_t displacement, int32_t addend) {
  builder_blame(builder, offset);
  if (!require_register(builder, reg, BASE_REGISTERS))
    return;
  uint8_t storage[16]; /* Four operators, and two numbers of at most five bytes. */
  struct writer expression = writer_in(storage, sizeof storage);
  put_byte(&expression, DW_OP_breg0 + (uint32_t)reg);
  put_sleb128(&expression, displacement);
  put_byte(&expression, DW_OP_deref);
  put_byte(&expression, DW_OP_consts);
  put_sleb128(&expression, addend);
  put_byte(&expression, DW_OP_plus);
  uncoil_jit_set_cfa_expression(builder, offset, expression.data, expression.size);
}

PUBLIC void uncoil_jit_set_cfa_expression(uncoil_jit_builder *builder, size_t offset,
                                          const void *expression, size_t size) {
  if (!move_to(builder, offset) ||
      !builder_require(builder, expression != NULL && size != 0, UNCOIL_INVALID_ARGUMENT))
    return;
  put_expression(instruction(&builder->frame, DW_CFA_def_cfa_expression), expression, size);
  builder->frame.now.cfa = CFA_FROM_EXPRESSION;
}

PUBLIC void uncoil_jit_begin_epilogue(uncoil_jit_builder *builder) {
  if (builder != NULL)
    builder_blame(builder, builder->frame.offset);
  if (builder == NULL || !require_layout(builder, !builder->frame.is_in_epilogue))
    return;
  put_byte(&builder->frame.instructions, DW_CFA_remember_state);
  builder->frame.before_epilogue = builder->frame.now;
  builder->frame.is_in_epilogue = true;
}

PUBLIC void uncoil_jit_end_epilogue(uncoil_jit_builder *builder, size_t offset) {
  if (!move_to(builder, offset) || !require_layout(builder, builder->frame.is_in_epilogue))
    return;
  instruction(&builder->frame, DW_CFA_restore_state);
  builder->frame.now = builder->frame.before_epilogue;
  builder->frame.is_in_epilogue = false;
}
