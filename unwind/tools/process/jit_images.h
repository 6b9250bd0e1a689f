/* Generated code that a JIT has described for GDB (its manual, "JIT Compilation Interface"): each
   module's __jit_debug_descriptor heads a list of ELF images in the process's memory. */
#pragma once

#include "unwind/tools/process/process.h"

/* The image that has code at an address, with the process's addresses for its own, or null. The
   lists are read once after each refresh, and an image when it is first needed. */
struct object *jit_image_at(uncoil_process *process, uint64_t address);

void jit_images_close(struct module_map *map);
