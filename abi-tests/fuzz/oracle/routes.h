/* Each of uncoil's routes from a table to a step, taken by the library's own code. */
#pragma once

#include "unwind/core/dwarf/fde.h"
#include "unwind/core/dwarf/frame.h"

enum route_outcome {
  ROUTE_DECLINED, /* It leaves this row to a slower route. */
  ROUTE_FAILED,
  ROUTE_STEPPED, /* The caller's program counter is 0 after the outermost frame. */
};

struct route {
  const char *name;
  enum route_outcome (*step)(const struct fde *fde, const uncoil_registers *frame,
                             uncoil_registers *caller);
  register_set follows; /* The registers that it must give, unless the table says they are lost. */
};

enum { ROUTE_COUNT = 5 };
extern const struct route routes[ROUTE_COUNT];
