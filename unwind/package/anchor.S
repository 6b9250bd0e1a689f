/* What tells the unwinder that which only the static linker knows: a struct anchor, and notes that
   lead to it. libuncoil.so adds this object to every link, and the archives have it in the core. */
#include "unwind/core/base/assembly.h"
#include "unwind/core/modules/uncoil_note.h"

  .weak lj_err_unwind_dwarf
  .hidden lj_err_unwind_dwarf
  .weak __gxx_personality_v0, __cxa_call_unexpected, __wrap___gxx_personality_v0, rust_eh_personality

  .section .data.rel.ro.uncoil_anchor, "aw", @progbits
  .balign 8
uncoil_anchor:
  .quad uncoil_is_active
  .quad lj_err_unwind_dwarf
  .quad __gxx_personality_v0
  .quad __cxa_call_unexpected
  .quad __wrap___gxx_personality_v0
  .quad rust_eh_personality

  uncoil_note NOTE_ANCHOR, uncoil_anchor
  uncoil_note NOTE_ANCHOR_WITH_RUST, uncoil_anchor
