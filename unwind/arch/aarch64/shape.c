/* Making the shapes that shape.h describes. */
#include "unwind/arch/cpu.h"

enum { FARTHEST_START = 15 };

static int64_t slot_of(const struct saves *saves, uint32_t number) {
  return saves->slot[number - UNCOIL_X19];
}

/* The start of a run, as its field has it. */
static bool add_start(int64_t above_x30, uint32_t field, uint64_t *shape) {
  *shape |= ((uint64_t)above_x30 & (2 * FARTHEST_START + 1)) << field;
  return above_x30 != 0 && above_x30 >= -FARTHEST_START && above_x30 <= FARTHEST_START;
}

/* `*direction` is 1 for upwards and -1 for downwards. It is 0 until some run has two registers. */
static bool add_x_run(const struct saves *saves, int64_t *direction, uint64_t *shape) {
  int64_t first = 0, last_place = -1;
  for (uint32_t i = 0; i < RUN_REGISTERS; i++) {
    const int64_t slot = slot_of(saves, UNCOIL_X19 + i);
    if (slot == 0)
      continue;
    if (first == 0)
      first = slot;
    else if (*direction == 0)
      *direction = slot < first ? 1 : -1;
    const int64_t place = (first - slot) * *direction;
    if (place <= last_place || place >= SHAPE_D_START - SHAPE_X_SLOTS)
      return false;
    last_place = place;
    *shape |= UINT64_C(1) << (SHAPE_X_REGISTERS + i) | UINT64_C(1) << (SHAPE_X_SLOTS + place);
  }
  return first == 0 || add_start(slot_of(saves, UNCOIL_X30) - first, SHAPE_X_START, shape);
}

static bool add_d_run(const struct saves *saves, int64_t *direction, uint64_t *shape) {
  const int64_t first = slot_of(saves, UNCOIL_D8);
  uint32_t count = 0;
  for (uint32_t i = 0; i < SAVED_FLOATS; i++) {
    const int64_t slot = slot_of(saves, UNCOIL_D8 + i);
    if (slot == 0)
      continue;
    if (i == 1 && *direction == 0)
      *direction = slot < first ? 1 : -1;
    if (i != count++ || first - slot != i * *direction)
      return false;
  }
  if (count == 0)
    return true;
  *shape |= (uint64_t)(count - 1) << SHAPE_D_MORE;
  return add_start(slot_of(saves, UNCOIL_X30) - first, SHAPE_D_START, shape);
}

uint64_t encode_saves(const struct saves *saves) {
  const uint64_t depth = (uint64_t)slot_of(saves, UNCOIL_X30) - 1;
  const int64_t fp = slot_of(saves, UNCOIL_X29);
  const uint64_t fp_below = fp == 0 ? 0 : (uint64_t)(fp - slot_of(saves, UNCOIL_X30));
  uint64_t shape = depth << SHAPE_DEPTH | fp_below << SHAPE_FP_BELOW;
  int64_t direction = 0;
  if (depth >> (SHAPE_END - SHAPE_DEPTH) != 0 || (fp != 0 && fp_below == 0) ||
      fp_below >> (SHAPE_X_START - SHAPE_FP_BELOW) != 0 || !add_x_run(saves, &direction, &shape) ||
      !add_d_run(saves, &direction, &shape))
    return UINT64_MAX;
  return shape | (uint64_t)(direction < 0) << SHAPE_DESCENDS |
         (uint64_t)saves->is_signed << SHAPE_IS_SIGNED;
}

uint64_t slots_below_return_address(uint64_t shape) {
  const int64_t fp = (int64_t)shape_field(shape, SHAPE_FP_BELOW, SHAPE_X_START);
  int64_t x = -shape_signed_field(shape, SHAPE_X_START, SHAPE_X_REGISTERS);
  int64_t d = -shape_signed_field(shape, SHAPE_D_START, SHAPE_D_MORE);
  if (shape_has(shape, SHAPE_DESCENDS)) {
    x += 63 - __builtin_clzll(shape_field(shape, SHAPE_X_SLOTS, SHAPE_D_START) | 1);
    d += (int64_t)shape_field(shape, SHAPE_D_MORE, SHAPE_DEPTH);
  }
  const int64_t runs = x > d ? x : d;
  return (uint64_t)(runs > fp ? runs : fp);
}
