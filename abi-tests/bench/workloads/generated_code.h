// What a JIT makes: functions that call their argument, and their tables.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <cstring>

#include "chain.h"

extern "C" void __register_frame(void *), __deregister_frame(void *);

// sub $8,%rsp; call *%rdi; add $8,%rsp; ret
constexpr uint8_t kCode[] = {0x48, 0x83, 0xec, 8, 0xff, 0xd7, 0x48, 0x83, 0xc4, 8, 0xc3};
constexpr size_t kCodeStride = 16;

struct Cie {
  uint8_t bytes[24] = {20, 0, 0,    0,  0, 0, 0,  0, 1, 'z',  'R',
                       0,  1, 0x78, 16, 1, 0, 12, 7, 8, 0x90, 1};
};
struct Fde {
  uint32_t length = 28, cie_offset = 28;
  void *start = nullptr;
  uint64_t size = sizeof kCode;
  uint8_t rules[8] = {0, 0x44, 0x0e, 16, 0x46, 0x0e, 8};

  void call(Leaf leaf) const {
    reinterpret_cast<void (*)(Leaf)>(start)(leaf);
  }
};

// That many copies of kCode, kCodeStride apart.
inline char *generate_functions(size_t count) {
  void *pages = mmap(nullptr, count * kCodeStride, PROT_READ | PROT_WRITE | PROT_EXEC,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(pages != MAP_FAILED, "memory for code");
  char *code = static_cast<char *>(pages);
  for (size_t i = 0; i < count; i++)
    std::memcpy(code + i * kCodeStride, kCode, sizeof kCode);
  return code;
}

// Each function has a table of its own.
class GeneratedCode {
public:
  explicit GeneratedCode(size_t count) : GeneratedCode(count, count) {}
  // The functions take turns at that many addresses.
  GeneratedCode(size_t count, size_t addresses) : tables(new Table[count]) {
    char *code = generate_functions(addresses);
    for (size_t i = 0; i < count; i++)
      tables[i].fde.start = code + i % addresses * kCodeStride;
  }

  void add(size_t i) const {
    __register_frame(fde(i));
  }
  void remove(size_t i) const {
    __deregister_frame(fde(i));
  }
  void call(size_t i, Leaf leaf) const {
    tables[i].fde.call(leaf);
  }

private:
  struct Table {
    Cie cie;
    Fde fde;
    uint32_t terminator = 0;
  };
  Table *tables;

  // Unwinders differ on whether a registration names a section or one FDE; the FDE is both.
  void *fde(size_t i) const {
    return &tables[i].fde;
  }
};
