/* Relocations and PLT stubs. */
#include <string.h>

#include "unwind/arch/tools.h"

enum { USUAL_STUB_BYTES = 16, SHORT_STUB_BYTES = 8, JUMP_BYTES = 6 };

struct data_relocation data_relocation_of(uint32_t type) {
  const bool is_wide = type == R_X86_64_64 || type == R_X86_64_PC64;
  const bool is_narrow = type == R_X86_64_32 || type == R_X86_64_PC32;
  return (struct data_relocation){is_wide     ? 8
                                  : is_narrow ? 4
                                              : 0,
                                  type == R_X86_64_PC32 || type == R_X86_64_PC64};
}

static bool has_at(const uint8_t *code, size_t size, size_t at, const char *bytes) {
  return at + strlen(bytes) <= size && memcmp(code + at, bytes, strlen(bytes)) == 0;
}

/* The end of the `jmp *slot(%rip)` of a stub that begins at `at`, or 0. Linkers differ in what comes
   before it. */
static size_t end_of_jump(const uint8_t *code, size_t size, size_t at) {
  at += has_at(code, size, at, "\xf3\x0f\x1e\xfa") ? 4 : 0; /* endbr64 */
  at += has_at(code, size, at, "\x41\xbb") ? 6 : 0;         /* mov $index, %r11d */
  at += has_at(code, size, at, "\xf2") ? 1 : 0;             /* bnd */
  return has_at(code, size, at, "\xff\x25") && at + JUMP_BYTES <= size ? at + JUMP_BYTES : 0;
}

/* A section's header need not give the size of its stubs. A short one is followed by the next. */
struct plt_stub plt_stub_at(const uint8_t *code, size_t size, uint64_t address) {
  const size_t end = end_of_jump(code, size, 0);
  if (end == 0)
    return (struct plt_stub){USUAL_STUB_BYTES, 0};
  int32_t displacement;
  memcpy(&displacement, code + end - sizeof displacement, sizeof displacement);
  const bool is_short = end <= SHORT_STUB_BYTES &&
                        (size < USUAL_STUB_BYTES || end_of_jump(code, size, SHORT_STUB_BYTES) != 0);
  return (struct plt_stub){is_short ? SHORT_STUB_BYTES : USUAL_STUB_BYTES,
                           address + end + (uint64_t)(int64_t)displacement};
}
