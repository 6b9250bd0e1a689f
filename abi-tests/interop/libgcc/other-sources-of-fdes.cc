// As under libgcc_s: a section stays registered while one of its FDEs comes and goes, and an
// interposed _Unwind_Find_FDE can describe code.
//
// RUN: %cxx -O2 %s -o %t.section && %preloaded %t.section | FileCheck %s
// RUN: %cxx -O2 -DINTERPOSE %s -o %t.interposer && %preloaded %t.interposer | FileCheck %s
// RUN: %cxx -O2 -DINTERPOSE -DLONG_LENGTH %s -o %t.long && %preloaded %t.long | FileCheck %s
//
// It is believed over a table that we have too, and asking it makes no system call.
// RUN: %cxx -O2 %include -DINTERPOSE -DOVERRIDE %s -o %t.override && env LD_PRELOAD=%dropin %t.override | FileCheck %s
//
// It may be in a library, which a preloaded uncoil then comes before.
// RUN: %cxx -O2 -DINTERPOSE -Dmain=library_main -shared -fPIC %s -o %t.so
// RUN: echo 'int library_main(); int main() { return library_main(); }' > %t.main.cc
// RUN: %cxx %t.main.cc %t.so -Wl,--no-as-needed -lgcc_s -o %t.in-library
// RUN: %unwound LD_PRELOAD=%build/libuncoil.so.1 %t.in-library | FileCheck %s
// CHECK: caught through 3 functions
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <sys/mman.h>

#ifdef OVERRIDE
#include "sandbox.h"
#endif

constexpr int kFunctions = 3;
constexpr uint8_t kCode[] = {0x50, 0xff, 0xd7, 0x58, 0xc3}; // push; call *%rdi; pop; ret

struct __attribute__((packed)) Fde {
#ifdef LONG_LENGTH
  uint32_t escape = UINT32_MAX;
  uint64_t length = sizeof(Fde) - sizeof escape - sizeof length;
#else
  uint32_t length = sizeof(Fde) - sizeof length;
#endif
  uint32_t cie_offset = 0;
  uint8_t *start = nullptr;
  uint64_t size = sizeof kCode;
  uint8_t rules[8] = {0, 0x41, 0x0e, 16};
};

static struct {
  uint8_t cie[24] = {20, 0, 0,    0,  0, 0, 0,    0, 1, 'z',  'R',
                     0,  1, 0x78, 16, 1, 0, 0x0c, 7, 8, 0x90, 1};
  Fde fdes[kFunctions];
  uint32_t terminator = 0;
} section;

extern "C" void __register_frame(void *), __deregister_frame(void *);

#ifdef INTERPOSE
extern "C" const void *_Unwind_Find_FDE(const uint8_t *address, void **bases) {
  for (Fde &fde : section.fdes)
    if (address >= fde.start && address < fde.start + fde.size) {
      bases[2] = fde.start;
      return &fde;
    }
  return nullptr;
}
#endif

int main() {
  auto *code = static_cast<uint8_t *>(
      mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  for (Fde &fde : section.fdes) {
    fde.cie_offset = reinterpret_cast<uint8_t *>(&fde.cie_offset) - section.cie;
    fde.start = static_cast<uint8_t *>(std::memcpy(code += 16, kCode, sizeof kCode));
  }
#ifndef INTERPOSE
  __register_frame(&section);
  __register_frame(&section.fdes[1]);
  __deregister_frame(&section.fdes[1]);
#endif
#ifdef OVERRIDE
  static auto wrong = section;
  for (int i = 0; i < kFunctions; i++) {
    wrong.fdes[i] = section.fdes[i];
    wrong.fdes[i].rules[3] = 64;
  }
  __register_frame(&wrong);
  std::puts("entering the sandbox");
  ENTER_SANDBOX(SANDBOX_KILL, ALLOW_CALL(write), ALLOW_CALL(exit_group));
#endif
  int caught = 0;
  for (Fde &fde : section.fdes) {
    try {
      reinterpret_cast<void (*)(void (*)())>(fde.start)([] { throw 1; });
    } catch (int one) {
      caught += one;
    }
  }
  std::printf("caught through %d functions\n", caught);
  return 0;
}
