#include "unwind/core/dwarf/reader.h"

uint64_t read_any_leb128(struct reader *reader, bool is_signed) {
  uint64_t value = 0;
  /* Assemblers pad with redundant bytes, so length is no error; bits beyond 64 fall away. */
  for (size_t bits = 0; reader->at < reader->end;) {
    const uint8_t byte = *reader->at++;
    if (bits < 64)
      value |= (uint64_t)(byte & 0x7f) << bits;
    bits += 7;
    if (byte < 0x80)
      return is_signed && bits < 64 ? sign_extend(value, bits) : value;
  }
  return reader_fail(reader);
}

size_t encoded_size(uint8_t encoding) {
  static const uint8_t sizes[8] = {
      [DW_EH_PE_absptr] = 8, [DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4, [DW_EH_PE_udata8] = 8};
  return sizes[encoding & (DW_EH_PE_signed - 1)];
}

static uint64_t read_number(struct reader *reader, uint8_t encoding) {
  const bool is_signed = (encoding & DW_EH_PE_signed) != 0;
  const size_t size = encoded_size(encoding);
  if ((encoding & (DW_EH_PE_signed - 1)) == DW_EH_PE_uleb128)
    return read_leb128(reader, is_signed);
  if (size == 0)
    return reader_fail(reader);
  const uint64_t value = size == 2   ? read_unsigned(reader, 2)
                         : size == 4 ? read_unsigned(reader, 4)
                                     : read_unsigned(reader, 8);
  return is_signed ? sign_extend(value, size * CHAR_BIT) : value;
}

static uint64_t read_address(struct reader *reader, uint8_t encoding,
                             const struct dwarf_section *section, uint64_t function_start) {
  const uint64_t here = section_address(section, reader->at);
  uint64_t base = section->load_bias;
  switch (encoding & DW_EH_PE_BASE_MASK) {
  case DW_EH_PE_absptr:
    break;
  case DW_EH_PE_pcrel:
    base = here;
    break;
  case DW_EH_PE_textrel:
    base = section->text_base;
    break;
  case DW_EH_PE_datarel:
    base = section->data_base;
    break;
  case DW_EH_PE_funcrel:
    base = function_start;
    break;
  case DW_EH_PE_aligned:
    read_block(reader, -here % sizeof(uint64_t));
    break;
  default:
    return reader_fail(reader);
  }
  const uint64_t offset = read_number(reader, encoding);
  return offset == 0 ? 0 : base + offset;
}

uint64_t read_any_pointer(struct reader *reader, uint8_t encoding,
                          const struct dwarf_section *section, uint64_t function_start) {
  uint64_t pointer = read_address(reader, encoding, section, function_start);
  if ((encoding & DW_EH_PE_indirect) != 0 && pointer != 0 &&
      !memory_read_word(section->memory, pointer, &pointer))
    return reader_fail(reader);
  return pointer;
}
