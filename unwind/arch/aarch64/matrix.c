/* SME's matrix, ZA. A function that calls another may leave it dormant, with TPIDR2_EL0 pointing at
   a place to save it. A landing pad must find it saved there and switched off (AAPCS64, "Exceptions").
   The instructions are given as numbers, which any assembler takes. */
#include "unwind/arch/cpu.h"

struct lazy_save {
  uint64_t buffer;
  uint16_t rows;
};

/* land.S calls the function until this is cleared. */
CALLED_FROM_ASSEMBLY START_UP_DATA atomic_bool may_have_matrix = true;
void switch_matrix_off(void);

static bool has_matrix(void) {
  enum { HAS_SME = 1 << 23 };
  if (LOAD_RELAXED(may_have_matrix) && (getauxval(AT_HWCAP2) & HAS_SME) == 0)
    STORE_RELAXED(may_have_matrix, false);
  return LOAD_RELAXED(may_have_matrix);
}

static void save_rows(const struct lazy_save *save) {
  register uint64_t x0 __asm__("x0");
  __asm__ volatile(".inst 0x04bf5820" : "=r"(x0)); /* rdsvl x0, #1 */
  const uint64_t row_bytes = x0;
  for (uint32_t row = 0; save->buffer != 0 && row < save->rows; row++) {
    register uint64_t x1 __asm__("x1") = save->buffer + row * row_bytes;
    register uint32_t w12 __asm__("w12") = row;
    __asm__ volatile(".inst 0xe1200020"
                     :
                     : "r"(x1), "r"(w12)
                     : "memory"); /* str za[w12, 0], [x1] */
  }
}

CALLED_FROM_ASSEMBLY void switch_matrix_off(void) {
  enum { MATRIX_IS_ON = 2 };
  if (!has_matrix())
    return;
  uint64_t save, state;
  __asm__ volatile("mrs %0, s3_3_c13_c0_5" : "=r"(save)); /* TPIDR2_EL0 */
  if (save == 0)
    return;
  __asm__ volatile("mrs %0, s3_3_c4_c2_2" : "=r"(state)); /* SVCR */
  if ((state & MATRIX_IS_ON) != 0)
    save_rows(pointer_at(save));
  __asm__ volatile("msr s3_3_c13_c0_5, xzr; .inst 0xd503447f" : : : "memory"); /* smstop za */
}

/* ---- A signal moves the matrix into its context, and only a return from the handler moves it back. */

struct signal_record {
  uint32_t kind, size;
  uint64_t word;
};

enum { RECORD_MORE = 0x45585401, RECORD_TPIDR2 = 0x54504902, RECORD_MATRIX = 0x54366345 };

static const struct signal_record *find_record(uint64_t ucontext, uint32_t kind) {
  enum { MAX_RECORDS = 64 };
  const struct signal_record *record = pointer_at(ucontext + UCONTEXT_RECORDS);
  for (int count = 0; count < MAX_RECORDS && record->kind != 0; count++) {
    if (record->kind == kind)
      return record;
    record =
        pointer_at(record->kind == RECORD_MORE ? record->word : address_of(record) + record->size);
  }
  return NULL;
}

void save_interrupted_matrix(uint64_t ucontext) {
  const struct signal_record *pointer = has_matrix() ? find_record(ucontext, RECORD_TPIDR2) : NULL;
  if (pointer == NULL || pointer->word == 0)
    return;
  const struct lazy_save *save = pointer_at(pointer->word);
  const struct signal_record *matrix = find_record(ucontext, RECORD_MATRIX);
  if (matrix == NULL || save->buffer == 0)
    return;
  /* The record has no rows if the matrix was off. */
  const size_t size = (size_t)save->rows * (uint16_t)matrix->word;
  if (sizeof *matrix + size <= matrix->size)
    load_bytes(address_of(matrix + 1), pointer_at(save->buffer), size);
}
