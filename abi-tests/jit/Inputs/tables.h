/* Tables as other JITs write them, for __register_frame. For C++. */
#ifndef TESTS_TABLES_H
#define TESTS_TABLES_H

#include "generated.h"

struct EhBases {
  void *text, *data, *function;
};

extern "C" {
const void *_Unwind_Find_FDE(void *address, EhBases *bases);
void __register_frame(void *table);
void __register_frame_info(const void *table, void *object);
void __register_frame_info_bases(const void *table, void *object, void *text, void *data);
void __register_frame_table(void *tables);
void __register_frame_info_table(void *tables, void *object);
void __register_frame_info_table_bases(void *tables, void *object, void *text, void *data);
void __deregister_frame(void *table);
void *__deregister_frame_info(const void *table);
void *__deregister_frame_info_bases(const void *table);
}

enum Encoding : uint8_t { ABSOLUTE = 0x00, FROM_TEXT = 0x2c, FROM_DATA = 0x3c, INDIRECT = 0x80 };

struct Cie {
  uint8_t header[16] = {20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, 16, 1};
  Encoding encoding = ABSOLUTE;
  uint8_t rules[7] = {0x0c, 7, 8, 0x90, 1};
};

struct RelayFde {
  uint32_t length, cie_distance;
  uint64_t start, size;
  uint8_t rules[8];

  void describe(const Cie &cie, uint64_t encoded_start, uint8_t frame) {
    *this = {sizeof *this - sizeof length,
             static_cast<uint32_t>((uintptr_t)&cie_distance - (uintptr_t)&cie),
             encoded_start,
             RELAY_BYTES,
             {0, 0x40 + RELAY_ALLOCATED, 0x0e, static_cast<uint8_t>(frame + 8),
              0x40 + RELAY_FREED - RELAY_ALLOCATED, 0x0e, 8}};
  }
};

/* Relays RELAY_STRIDE apart, each with a frame unlike its neighbours'. */
template <size_t COUNT> struct Section {
  Cie cie;
  RelayFde fdes[COUNT];
  uint64_t terminator = 0;

  void generate(uint8_t *code, Encoding encoding = ABSOLUTE, const uint8_t *base = nullptr) {
    cie.encoding = encoding;
    for (RelayFde &fde : fdes) {
      const uint8_t frame = 8 + 16 * ((uintptr_t)code / RELAY_STRIDE % 5);
      write_relay(code, frame);
      fde.describe(cie, (uintptr_t)code - (uintptr_t)base, frame);
      code += RELAY_STRIDE;
    }
  }
};

static inline const void *fde_of(uint8_t *code) {
  EhBases bases;
  const void *fde = _Unwind_Find_FDE(code + RELAY_ALLOCATED, &bases);
  REQUIRE(fde == nullptr || bases.function == code);
  return fde;
}

#endif
