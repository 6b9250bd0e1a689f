/* Reads what `readelf --debug-dump=frames-interp` prints for .eh_frame. */
#pragma once

#include <stdio.h>

#include "unwind/core/dwarf/frame.h"

#include SWEPT_CPU

enum cell_kind {
  CELL_NONE, /* readelf does not tell "no rule" from "undefined". */
  CELL_SAME_VALUE,
  CELL_OFFSET,
  CELL_VAL_OFFSET,
  CELL_REGISTER,
  CELL_EXPRESSION, /* It does not print the expression. */
  CELL_VAL_EXPRESSION,
};

/* One rule. The CFA's is CELL_EXPRESSION, or CELL_REGISTER with an offset. */
struct cell {
  enum cell_kind kind;
  uint64_t operand;
};

struct printed_row {
  struct cell cfa, cells[UNCOIL_REGISTER_COUNT];
  uint64_t cfa_offset;
};

/* One row, and the addresses at which it holds. */
struct span {
  uint64_t fde_offset, function_start, function_end, return_column;
  uint64_t start, end;
  struct printed_row row;
};

const char *register_name(uint32_t number);

/* Calls `visit` on each span that is not empty. Exits at text that it does not understand. */
void read_spans(FILE *input, void (*visit)(const struct span *));
