/* In libuncoil.a alone. A file of its own, since gdb_protocol.c gives these names to ours. */
#include "unwind/core/modules/module.h"
#include "unwind/jit/gdb_protocol.h"

extern __attribute__((weak, visibility("default"))) struct gdb_descriptor __jit_debug_descriptor;
__attribute__((weak, visibility("default"))) void __jit_debug_register_code(void);

bool gdb_find_neighbour(struct gdb_interface *neighbour) {
  *neighbour = (struct gdb_interface){&__jit_debug_descriptor, __jit_debug_register_code};
  return neighbour->descriptor != NULL && neighbour->announce != NULL &&
         module_span_at((uintptr_t)neighbour->announce).base ==
             module_span_at((uintptr_t)gdb_find_neighbour).base;
}
