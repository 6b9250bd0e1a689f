/* The functions of nongnu's interface that depend on AArch64 alone. */
#include "compat/libunwind/cursor.h"
#include "unwind/arch/aarch64/code_bytes.h"
#include "unwind/arch/aarch64/unw/names.h"

PUBLIC const char *unw_regname(unw_regnum_t number) {
  static const char names[][7] = {NAMES_TO_28("x"),
                                  "fp",
                                  "lr",
                                  "sp",
                                  "pc",
                                  "pstate",
                                  [UNW_AARCH64_V0] = NAMES_TO_28("v"),
                                  "v29",
                                  "v30",
                                  "v31",
                                  "fpsr",
                                  "fpcr"};
  if (number == UNW_AARCH64_X16 || number == UNW_AARCH64_X17)
    return number == UNW_AARCH64_X16 ? "ip0" : "ip1";
  return (uint32_t)number < COUNT_OF(names) && names[number][0] != '\0' ? names[number] : "???";
}

PUBLIC int unw_is_fpreg(unw_regnum_t number) {
  return number >= UNW_AARCH64_V0 && number <= UNW_AARCH64_V31;
}

static bool find_float(unw_cursor_t *cursor, unw_regnum_t number, uint64_t *index) {
  *index = register_of_column((uint64_t)number);
  return unw_is_fpreg(number) && register_is_known(&inside(cursor)->frame, *index);
}

/* The value is the register's bytes, and no number. */
PUBLIC int unw_get_fpreg(unw_cursor_t *cursor, unw_regnum_t number, unw_fpreg_t *value) {
  uint64_t index;
  if (!find_float(cursor, number, &index))
    return -UNW_EBADREG;
  const uint64_t halves[2] = {inside(cursor)->frame.value[index], 0};
  __builtin_memcpy(value, halves, sizeof halves);
  return 0;
}

PUBLIC int unw_set_fpreg(unw_cursor_t *cursor, unw_regnum_t number, unw_fpreg_t value) {
  struct nongnu_cursor *self = inside(cursor);
  uint64_t index;
  if (!find_float(cursor, number, &index))
    return -UNW_EBADREG;
  const uint64_t low = load_word(address_of(&value));
  if (self->saved_at[index] != 0)
    __builtin_memcpy(pointer_at(self->saved_at[index]), &low, sizeof low);
  uncoil_private_trace.cursor_set(&self->inner, (uncoil_register)index, low);
  return 0;
}

/* adrp; ldr; add; br, at any of the four. */
PUBLIC int unw_is_plt_entry(unw_cursor_t *cursor) {
  uint32_t stub[4];
  for (uint64_t back = 0; back < sizeof stub; back += sizeof *stub)
    if (uncoil_private_trace.read(inside(cursor)->frame.value[UNCOIL_PC] - back, stub,
                                  sizeof stub) &&
        is_stub_page(stub[0]) && is_stub_load(stub[1]) && stub[3] == BR_X17)
      return 1;
  return 0;
}
