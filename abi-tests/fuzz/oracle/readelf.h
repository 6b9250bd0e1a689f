/* Reads what `readelf --debug-dump=frames-interp` prints for .eh_frame. */
#pragma once

#include <stdio.h>

#include "unwind/core/dwarf/rules.h"

/* What both sides can say of a rule. readelf does not tell "undefined" from "no rule", and gives no
   operand for an expression. The CFA is RULE_EXPRESSION, or RULE_REGISTER with an offset. */
struct cell {
  enum rule_kind kind;
  uint64_t operand;
};

struct printed_row {
  struct cell cfa, cells[UNCOIL_REGISTER_COUNT];
  uint64_t cfa_offset;
};

/* One row, and the addresses at which it holds. */
struct span {
  uint64_t fde_offset, function_start, function_end;
  uint64_t start, end;
  struct printed_row row;
};

/* Calls `visit` on each span that is not empty. Exits at text that it does not understand. */
void read_spans(FILE *input, void (*visit)(const struct span *));
