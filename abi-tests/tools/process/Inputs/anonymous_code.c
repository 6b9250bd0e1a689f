/* Parks under eight bytes of generated code, at a fixed address. */
#include <string.h>
#include <sys/mman.h>

#include "park.h"

int main(void) {
  char *code = mmap((void *)0x10abc000, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  /* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
  static const unsigned char function[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
  if (code != MAP_FAILED)
    ((void (*)(void (*)(void)))memcpy(code, function, sizeof function))(park);
  return 1;
}
