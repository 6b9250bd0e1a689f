// Generated functions with tables given to __register_frame are thrown through, and are forgotten when
// another frame takes their address.
//
// REQUIRES: aarch64
// RUN: %cxx -O2 %include %s -o %t && %same %t 2000 | FileCheck %s
// CHECK: 6000 caught

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <sys/mman.h>

#include "require.h"

extern "C" void __register_frame(void *table);
extern "C" void __deregister_frame(void *table);

struct Function {
  uint32_t code[4];
  uint8_t cie[16];
  uint32_t length, cie_distance;
  uint64_t start, size;
  uint8_t rules[8];
  uint64_t terminator;
};

static void generate(Function *function, uint8_t slots) {
  const uint32_t push = 0xa9807bfd | (-slots & 0x7f) << 15; // stp x29, x30, [sp, #-N]!
  *function = {{push, 0xd63f0000 /* blr x0 */, 0xd4200000 /* brk */},
               {12, 0, 0, 0, 0, 0, 0, 0, 1, 0, 4, 0x78, 30, 0x0c, 31, 0},
               28,
               20,
               reinterpret_cast<uintptr_t>(function),
               sizeof function->code,
               {0x41, 0x0e, uint8_t(8 * slots), 0x9d, slots, 0x9e, uint8_t(slots - 1)},
               0};
  __builtin___clear_cache(reinterpret_cast<char *>(function),
                          reinterpret_cast<char *>(function->cie));
}

int main(int argc, char **argv) {
  const int count = std::atoi(argv[1]);
  REQUIRE(argc == 2 || sysconf(_SC_PAGESIZE) == std::atoi(argv[2]));
  auto *functions = static_cast<Function *>(mmap(nullptr, count * sizeof(Function),
                                                 PROT_READ | PROT_WRITE | PROT_EXEC,
                                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  int caught = 0;
  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < count; i++) {
      generate(&functions[i], 2 + 2 * ((i + round) % 7));
      __register_frame(functions[i].cie);
    }
    for (int i = count; i-- > 0;) {
      try {
        reinterpret_cast<void (*)(void (*)())> (&functions[i])([] { throw 1; });
      } catch (int value) {
        caught += value;
      }
    }
    for (int i = count; i-- > 0;)
      __deregister_frame(functions[i].cie);
  }
  std::printf("%d caught\n", caught);
}
