/* An object's debug file: a separate one, or else the small one that is packed into the object
   (GDB's "MiniDebugInfo"). */
#pragma once

struct elf;
struct object;

/* Null if there is none. */
const struct elf *object_debug_file(struct object *object);
