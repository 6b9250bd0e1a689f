/* The bounded cursor through which every table is read. Its error sticks: after one bad read all
   reads give zero, so a parser checks `failed` once, at its end. */
#pragma once

#include "unwind/core/base/memory.h"

/* Bytes that may be read, and what pointers in them are relative to. */
struct dwarf_section {
  const uint8_t *begin, *end;
  uint64_t bias;      /* A byte's address in the target, less its address here. */
  uint64_t load_bias; /* For absolute pointers in tables that no loader has relocated. */
  uint64_t text_base, data_base;
  const struct memory *memory; /* For indirect pointers. May be null. */
  bool is_debug_frame;
};

struct reader {
  const uint8_t *at, *end;
  bool failed;
};

/* Pointer encodings (LSB, "DWARF Exception Header Encoding"): a format, a base and a flag. */
enum {
  DW_EH_PE_absptr = 0x00,
  DW_EH_PE_uleb128 = 0x01,
  DW_EH_PE_udata2 = 0x02,
  DW_EH_PE_udata4 = 0x03,
  DW_EH_PE_udata8 = 0x04,
  DW_EH_PE_signed = 0x08,
  DW_EH_PE_sleb128 = 0x09,
  DW_EH_PE_sdata2 = 0x0a,
  DW_EH_PE_sdata4 = 0x0b,
  DW_EH_PE_sdata8 = 0x0c,
  DW_EH_PE_FORMAT_MASK = 0x0f,
  DW_EH_PE_pcrel = 0x10,
  DW_EH_PE_textrel = 0x20,
  DW_EH_PE_datarel = 0x30,
  DW_EH_PE_funcrel = 0x40,
  DW_EH_PE_aligned = 0x50,
  DW_EH_PE_BASE_MASK = 0x70,
  DW_EH_PE_indirect = 0x80,
  DW_EH_PE_omit = 0xff,
};

/* The section's byte at a target address, or null. */
static inline const uint8_t *section_at(const struct dwarf_section *section, uint64_t address) {
  const uint64_t offset = address - section->bias - address_of(section->begin);
  return offset < (uint64_t)(section->end - section->begin) ? section->begin + offset : NULL;
}

static inline uint64_t section_address(const struct dwarf_section *section, const uint8_t *at) {
  return address_of(at) + section->bias;
}

/* From `at` to the section's end; failed already if `at` is null. */
static inline struct reader reader_at(const struct dwarf_section *section, const uint8_t *at) {
  return (struct reader){at == NULL ? section->end : at, section->end, at == NULL};
}

ALWAYS_INLINE uint64_t reader_left(const struct reader *reader) {
  return (uint64_t)(reader->end - reader->at);
}

ALWAYS_INLINE uint64_t reader_fail(struct reader *reader) {
  reader->at = reader->end;
  reader->failed = true;
  return 0;
}

/* Splits off the next `size` bytes. */
ALWAYS_INLINE struct reader read_block(struct reader *reader, uint64_t size) {
  if (UNLIKELY(size > reader_left(reader)))
    size = reader_fail(reader);
  reader->at += size;
  return (struct reader){reader->at - size, reader->at, reader->failed};
}

ALWAYS_INLINE uint64_t read_unsigned(struct reader *reader, size_t size) {
  if (UNLIKELY(size > reader_left(reader)))
    return reader_fail(reader);
  uint64_t value = 0;
  __builtin_memcpy(&value, reader->at, size);
  reader->at += size;
  return value;
}

ALWAYS_INLINE uint8_t read_byte(struct reader *reader) {
  return (uint8_t)read_unsigned(reader, 1);
}

/* Signed values come back sign-extended in a uint64_t, so that sums on them wrap as DWARF's do. */
ALWAYS_INLINE uint64_t sign_extend(uint64_t value, size_t bits) {
  return (uint64_t)((int64_t)(value << (64 - bits)) >> (64 - bits));
}

ALWAYS_INLINE uint64_t read_signed(struct reader *reader, size_t size) {
  return sign_extend(read_unsigned(reader, size), size * 8);
}

ALWAYS_INLINE void reader_catch_up(struct reader *reader, const struct reader *copy) {
  reader->at = copy->at;
  reader->failed |= copy->failed;
}

/* The read_any_ functions are called on a copy, which lets the compiler keep the original in
   registers along the common path. */
uint64_t read_any_leb128(struct reader *reader, bool is_signed);

ALWAYS_INLINE uint64_t read_leb128(struct reader *reader, bool is_signed) {
  if (LIKELY(reader->at < reader->end && *reader->at < 0x80))
    return is_signed ? sign_extend(*reader->at++, 7) : *reader->at++;
  if (!is_signed && reader_left(reader) >= 2 && reader->at[1] < 0x80) {
    reader->at += 2;
    return (reader->at[-2] & 0x7fU) | (uint64_t)reader->at[-1] << 7;
  }
  struct reader copy = {reader->at, reader->end, false};
  const uint64_t value = read_any_leb128(&copy, is_signed);
  reader_catch_up(reader, &copy);
  return value;
}

ALWAYS_INLINE uint64_t read_uleb128(struct reader *reader) {
  return read_leb128(reader, false);
}

ALWAYS_INLINE uint64_t read_sleb128(struct reader *reader) {
  return read_leb128(reader, true);
}

/* The size of an encoding's format, or 0 if it varies or is invalid. */
size_t encoded_size(uint8_t encoding);

/* An encoded pointer, followed if it is indirect. A stored zero is null whatever the base. */
uint64_t read_any_pointer(struct reader *reader, uint8_t encoding,
                          const struct dwarf_section *section, uint64_t function_start);

/* The same, and quick for what compilers and JITs emit. */
ALWAYS_INLINE uint64_t read_encoded_pointer(struct reader *reader, uint8_t encoding,
                                            const struct dwarf_section *section,
                                            uint64_t function_start) {
  if (encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4) || encoding == DW_EH_PE_absptr) {
    const bool is_absolute = encoding == DW_EH_PE_absptr;
    const uint64_t base = is_absolute ? section->load_bias : section_address(section, reader->at);
    const uint64_t offset = is_absolute ? read_unsigned(reader, 8) : read_signed(reader, 4);
    return offset == 0 ? 0 : base + offset;
  }
  struct reader copy = {reader->at, reader->end, false};
  const uint64_t pointer = read_any_pointer(&copy, encoding, section, function_start);
  reader_catch_up(reader, &copy);
  return pointer;
}

/* An encoded pointer, short of its indirection. */
ALWAYS_INLINE uint64_t read_encoded_address(struct reader *reader, uint8_t encoding,
                                            const struct dwarf_section *section,
                                            uint64_t function_start) {
  return read_encoded_pointer(reader, encoding & (DW_EH_PE_indirect - 1), section, function_start);
}

/* A number in an encoding's format, with no base applied. */
ALWAYS_INLINE uint64_t read_encoded_number(struct reader *reader, uint8_t encoding) {
  static const struct dwarf_section no_bases;
  const uint8_t format = encoding & DW_EH_PE_FORMAT_MASK;
  return format == DW_EH_PE_sdata4 ? read_signed(reader, 4)
                                   : read_encoded_pointer(reader, format, &no_bases, 0);
}
