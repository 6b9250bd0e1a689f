// PLT stubs are named for their targets, in each linker's style, and also if their sections' headers
// do not give their size.
// REQUIRES: x86_64, ld.lld, ld.gold, mold
//
// RUN: clear_sizes() { table=$(readelf -h %t | awk '/Start of section headers/ { print $5 }'); \
// RUN:   for index in $(readelf -SW %t | sed -n 's/^ *\[ *\([0-9]*\)\] \.plt.*/\1/p'); do \
// RUN:     dd if=/dev/zero of=%t bs=1 count=8 seek=$((table + index * 64 + 56)) conv=notrunc status=none; \
// RUN:   done; }
// RUN: for link in -fuse-ld=bfd -Wl,-z,ibtplt -fuse-ld=gold -fuse-ld=lld -fuse-ld=mold; do \
// RUN:   %cc -O1 -fcf-protection=none $link %s %inspect -o %t && %t | FileCheck %s && \
// RUN:   clear_sizes && %t | FileCheck %s || exit; \
// RUN: done
// CHECK:      getuid@plt+0x1 {{.*$}}
// CHECK-NEXT: getgid@plt+0x1 {{.*$}}
// CHECK-NEXT: getpid@plt+0x1 {{.*$}}
// CHECK-NEXT: getppid@plt+0x1 {{.*$}}
#include <stdio.h>

#include <uncoil/inspect.h>

/* All but the first are also reached through the GOT, which gives them another kind of stub. */
__asm__(".text\n"
        "calls: call getuid@PLT; call getgid@PLT; call getpid@PLT; call getppid@PLT\n"
        "movq getgid@GOTPCREL(%rip), %rax; movq getpid@GOTPCREL(%rip), %rax\n"
        "movq getppid@GOTPCREL(%rip), %rax");

extern const struct __attribute__((packed)) call {
  uint8_t opcode;
  int32_t displacement;
} calls[4];

int main(void) {
  uncoil_process *self = uncoil_process_open_self(NULL, NULL);
  for (const struct call *call = calls; call < calls + 4; call++) {
    char line[1024];
    const uintptr_t stub = (uintptr_t)(call + 1) + call->displacement;
    uncoil_format_location(uncoil_process_locate(self, stub + 1, false), line, sizeof line);
    puts(line);
  }
}
