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
  switch (encoding & DW_EH_PE_FORMAT_MASK) {
  case DW_EH_PE_absptr:
  case DW_EH_PE_signed:
  case DW_EH_PE_udata8:
  case DW_EH_PE_sdata8:
    return read_unsigned(reader, 8);
  case DW_EH_PE_uleb128:
    return read_uleb128(reader);
  case DW_EH_PE_sleb128:
    return read_sleb128(reader);
  case DW_EH_PE_udata2:
    return read_unsigned(reader, 2);
  case DW_EH_PE_sdata2:
    return read_signed(reader, 2);
  case DW_EH_PE_udata4:
    return read_unsigned(reader, 4);
  case DW_EH_PE_sdata4:
    return read_signed(reader, 4);
  default:
    return reader_fail(reader);
  }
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
