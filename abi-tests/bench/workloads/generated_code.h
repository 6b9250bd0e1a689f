// What a JIT makes: functions that call their argument, each with a table of its own.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <cstring>

#include "chain.h"

extern "C" void __register_frame(void *), __deregister_frame(void *);

class GeneratedCode {
public:
  explicit GeneratedCode(size_t count) : tables(new Table[count]) {
    void *code = mmap(nullptr, count * kStride, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(code != MAP_FAILED, "memory for code");
    for (size_t i = 0; i < count; i++)
      tables[i].start = std::memcpy(static_cast<char *>(code) + i * kStride, kCode, sizeof kCode);
  }

  void add(size_t i) const {
    __register_frame(fde(i));
  }
  void remove(size_t i) const {
    __deregister_frame(fde(i));
  }
  void call(size_t i, Leaf leaf) const {
    reinterpret_cast<void (*)(Leaf)>(tables[i].start)(leaf);
  }

private:
  static constexpr size_t kStride = 16;
  // sub $8,%rsp; call *%rdi; add $8,%rsp; ret
  static constexpr uint8_t kCode[] = {0x48, 0x83, 0xec, 8, 0xff, 0xd7, 0x48, 0x83, 0xc4, 8, 0xc3};
  struct Table {
    uint8_t cie[24] = {20, 0, 0,    0,  0, 0, 0,  0, 1, 'z',  'R',
                       0,  1, 0x78, 16, 1, 0, 12, 7, 8, 0x90, 1};
    uint32_t length = 28, cie_offset = 28;
    void *start = nullptr;
    uint64_t size = sizeof kCode;
    uint8_t rules[8] = {0, 0x44, 0x0e, 16, 0x46, 0x0e, 8};
    uint32_t terminator = 0;
  };
  Table *tables;

  // Unwinders differ on whether a registration names a section or one FDE; the FDE is both.
  void *fde(size_t i) const {
    return &tables[i].length;
  }
};
