/* The object that -luncoil adds to every link. It defines no global symbol. Its reference keeps the
   library under --as-needed and pulls the archive in ahead of libgcc_eh.a, and its note tells the
   library what only the static linker knows: a struct anchor. */
#include "unwind/core/base/assembly.h"
#include "unwind/core/modules/uncoil_note.h"

  .weak lj_err_unwind_dwarf
  .hidden lj_err_unwind_dwarf
  .weak __gxx_personality_v0, __cxa_call_unexpected, __wrap___gxx_personality_v0

  .section .data.rel.ro.uncoil_anchor, "aw", @progbits
  .balign 8
uncoil_anchor:
  .quad uncoil_is_active
  .quad lj_err_unwind_dwarf
  .quad __gxx_personality_v0
  .quad __cxa_call_unexpected
  .quad __wrap___gxx_personality_v0

  uncoil_note NOTE_ANCHOR, uncoil_anchor
