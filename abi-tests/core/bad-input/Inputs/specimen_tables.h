/* The specimen's tables, as structures that a case can damage. They begin sound. */
#pragma once

#include <elf.h>

#include "specimen_harness.h"
#include "unwind/core/dwarf/expression.h"
#include "unwind/core/dwarf/rules.h"

#define PACKED __attribute__((packed))

struct PACKED test_header {
  uint8_t version, frames_encoding, count_encoding, table_encoding;
  uint64_t frames;
  uint32_t count;
  int32_t pairs[8][2];
};

struct PACKED test_cie {
  uint32_t length, id;
  uint8_t version;
  char augmentation[5];
  uint8_t code_alignment, data_alignment, return_column, data_size, personality_encoding;
  uint64_t personality;
  uint8_t lsda_encoding, fde_encoding, rules[9];
};

struct PACKED test_fde {
  uint32_t length, cie;
  uint64_t start, size;
  uint8_t data_size;
  uint64_t lsda;
  uint8_t rules[1023]; /* None: the CIE's are true at the specimen's call. */
};

/* They end where the library does, at a page that cannot be read. */
extern struct PACKED tables {
  struct test_header header;
  uint64_t personality_slot; /* The C++ runtime's. */
  struct test_cie cie;
  struct test_fde empty_fde, fde; /* The header lists only the second. */
  uint32_t terminator;
} * tables;

/* The library's own, which can be written. */
extern Elf64_Ehdr *elf_header;

/* The first byte of the page that follows the tables. */
extern uint64_t unreadable;

/* Makes the header's entry `index` lead to an FDE. */
void list_fde(uint32_t index, const struct test_fde *fde);

/* What is registered or, for a library, where PT_GNU_EH_FRAME points. Null for nothing. */
extern const void *entry_point;

void __register_frame(const void *table);
void __deregister_frame(const void *table);

/* Pages that can be written, between two that cannot be read. Returns the end of them. */
uint8_t *fenced_pages(size_t count);

#define BYTES(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})
#define BLOCK(...) sizeof((const uint8_t[]){__VA_ARGS__}), __VA_ARGS__
#define BYTES_2(value) (uint8_t)(value), (uint8_t)((uint64_t)(value) >> 8)
#define BYTES_4(value) BYTES_2(value), BYTES_2((uint64_t)(value) >> 16)
#define BYTES_8(value) BYTES_4(value), BYTES_4((uint64_t)(value) >> 32)
#define CONSTANT(value) DW_OP_const8u, BYTES_8(value)

/* Replaces the CIE's fields, from its version on, with some that have no augmentation. */
void write_plain_cie(const uint8_t *fields, size_t size);
#define PLAIN_CIE(...) write_plain_cie(BYTES(__VA_ARGS__))

/* Appends to the FDE's instructions. */
void add_rules(const uint8_t *rules, size_t size);
#define RULES(...) add_rules(BYTES(__VA_ARGS__))
#define CFA_IS(...) RULES(DW_CFA_def_cfa_expression, BLOCK(__VA_ARGS__))
#define TRUE_CFA DW_OP_breg0 + UNCOIL_RSP, 16
#define RETURN_ADDRESS_IS(...) RULES(DW_CFA_val_expression, UNCOIL_RIP, BLOCK(__VA_ARGS__))
