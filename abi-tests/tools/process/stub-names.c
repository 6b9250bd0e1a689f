// PLT stubs are named for their targets, in each linker's style.
// REQUIRES: ld.lld, ld.gold, mold
//
// RUN: for link in -fuse-ld=bfd -Wl,-z,ibtplt -fuse-ld=gold -fuse-ld=lld -fuse-ld=mold; do \
// RUN:   %cc -O1 $link %s %inspect -o %t && %t | FileCheck %s || exit; \
// RUN: done
// CHECK: getuid@plt+0x1
// CHECK: getgid@plt+0x1
#include <stdio.h>

#include <uncoil/inspect.h>

/* The second function is also reached through the GOT, which gives it another kind of stub. */
__asm__(".text\n"
        "calls: call getuid@PLT; call getgid@PLT; movq getgid@GOTPCREL(%rip), %rax");

extern const struct __attribute__((packed)) call {
  uint8_t opcode;
  int32_t displacement;
} calls[2];

int main(void) {
  uncoil_process *self = uncoil_process_open_self(NULL, NULL);
  for (const struct call *call = calls; call < calls + 2; call++) {
    char line[1024];
    const uintptr_t stub = (uintptr_t)(call + 1) + call->displacement;
    uncoil_format_location(uncoil_process_locate(self, stub + 1, false), line, sizeof line);
    puts(line);
  }
}
