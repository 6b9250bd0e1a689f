/* What is known of a landing pad's registers as its instructions are followed: where the exception
   and the selector have got to, and how the selector last compared. */
#pragma once

#include "unwind/core/modules/module.h"
#include "unwind/throws/instruction.h"

enum pad_value_kind { VALUE_UNKNOWN, VALUE_CONSTANT, VALUE_OF_SELECTOR, VALUE_EXCEPTION };

struct pad_value {
  enum pad_value_kind kind;
  int64_t number;
};

struct pad_values {
  struct pad_value registers[CPU_REGISTERS];
  struct spilled_value {
    uint8_t base;
    int32_t displacement;
    struct pad_value value;
  } spilled[6];
  bool knows_flags;
  int32_t left, right; /* The flags are those of left - right. */
};

/* Applies an instruction other than a jump or a call. `next` is the address after it. */
void pad_values_apply(struct pad_values *values, const struct module *module,
                      const struct instruction *instruction, uint64_t next);
void pad_values_after_call(struct pad_values *values);

/* Where a computed jump goes, or 0 if that is unknown. */
uint64_t pad_values_target(const struct pad_values *values, const struct module *module,
                           const struct instruction *jump);

/* Whether a conditional jump is taken. False if that is unknown. */
bool pad_values_decide(const struct pad_values *values, uint32_t opcode, bool *is_taken);
