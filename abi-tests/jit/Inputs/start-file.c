/* What compiler-rt's crtbegin.o does: registers the .eh_frame of the file that it is linked into.
   With MUST_NOT_BE_READ, the table's pages past its first are unreadable meanwhile. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

void __register_frame_info(const void *table, void *object);
void *__deregister_frame_info(const void *table);

extern __attribute__((visibility("hidden"))) const char own_frames[];
__asm__(".pushsection .eh_frame, \"a\", @unwind\nown_frames:\n.popsection\n"
        ".pushsection .text\n.rept 5000\n.cfi_startproc\nret\n.cfi_endproc\n.endr\n.popsection");

static void *object[8];

static void protect(int protection) {
  if (mprotect((void *)(((uintptr_t)own_frames + 8192) & -4096), 16 * 4096, protection) != 0)
    abort();
}

__attribute__((constructor)) static void register_own_frames(void) {
#ifdef MUST_NOT_BE_READ
  protect(PROT_NONE);
#endif
  __register_frame_info(own_frames, object);
  protect(PROT_READ);
}

__attribute__((destructor)) static void deregister_own_frames(void) {
  if (__deregister_frame_info(own_frames) != object)
    abort();
}
