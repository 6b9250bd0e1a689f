/* A linker takes from an archive only what is undefined so far. A program without destructors names
   no unwinder until the C++ runtime is read, which is after -luncoil, so it would get libgcc's. But
   GCC's crtbegin.o has already asked for this name. crtend.o's definition then overrides ours. */
#include "unwind/core/base/assembly.h"

  .globl uncoil_is_active /* Brings the core, unless another archive of ours already has. */

  .section .rodata
  .weak __TMC_END__
  .hidden __TMC_END__
__TMC_END__:
