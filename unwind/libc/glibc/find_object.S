/* The address of _dl_find_object, as the loader binds it: 0 before glibc 2.35. */
#include "unwind/core/base/assembly.h"

#ifdef FIND_OBJECT_UNVERSIONED
/* A reference with a version, even a weak one, would keep the library from loading on an old glibc. */
  .weak find_object
  .symver find_object, _dl_find_object@
#else
#define find_object _dl_find_object
  .weak find_object
#endif

  .section .data.rel.ro, "aw", @progbits
  .balign 8
  .globl loader_find_object
  .hidden loader_find_object
  .type loader_find_object, @object
loader_find_object:
  .quad find_object
  .size loader_find_object, 8
