/* A function's name and source lines, as a DWARF 4 compilation unit of its own. One unit for a whole
   batch would claim the addresses between its functions. */
#include <string.h>

#include "unwind/jit/gdb.h"

/* DWARF 4, chapter 7. */
enum {
  DWARF_VERSION = 4,
  DW_TAG_compile_unit = 0x11,
  DW_TAG_subprogram = 0x2e,
  DW_AT_name = 0x03,
  DW_AT_stmt_list = 0x10,
  DW_AT_low_pc = 0x11,
  DW_AT_high_pc = 0x12,
  DW_AT_language = 0x13,
  DW_AT_external = 0x3f,
  DW_FORM_addr = 0x01,
  DW_FORM_data4 = 0x06,
  DW_FORM_string = 0x08,
  DW_FORM_data1 = 0x0b,
  DW_FORM_sec_offset = 0x17,
  DW_FORM_flag_present = 0x19,
  DW_LANG_C99 = 0x0c,
  DW_LNS_extended = 0,
  DW_LNS_copy = 1,
  DW_LNS_advance_pc = 2,
  DW_LNS_advance_line = 3,
  DW_LNS_set_file = 4,
  DW_LNE_end_sequence = 1,
  DW_LNE_set_address = 2,
};

/* What a line table's header has between its lengths and its files. */
static const struct line_parameters {
  uint8_t instruction_bytes, operations_per_instruction, rows_are_statements;
  uint8_t line_base, line_range, first_special_opcode; /* We use no special opcode. */
  uint8_t operand_counts[DW_LNS_set_file];
  uint8_t end_of_directories;
} line_parameters = {1, 1, true, 0, 1, DW_LNS_set_file + 1, {0, 1, 1, 1}, 0};

enum {
  FIRST_FILE_OFFSET = 2 * sizeof(uint32_t) + sizeof(uint16_t) + sizeof line_parameters,
  FILE_FIELDS = 3, /* After a file's name: directory, time and size, each a zero. */
};

/* Files count from 1. */
static uint32_t file_number(struct writer *files, const char *file) {
  uint32_t number = 1;
  for (size_t at = 0; at < files->size && !files->failed; number++) {
    const char *known = (const char *)files->data + at;
    if (strcmp(known, file) == 0)
      return number;
    at += strlen(known) + 1 + FILE_FIELDS;
  }
  put_string(files, file);
  put_number(files, 0, FILE_FIELDS);
  return number;
}

static void put_advance(struct writer *out, uint64_t distance) {
  put_byte(out, DW_LNS_advance_pc);
  put_uleb128(out, distance);
}

PUBLIC void uncoil_jit_line(uncoil_jit_builder *builder, size_t offset, const char *file,
                            uint32_t line) {
  if (builder == NULL || !builder_require_offset(builder, offset, builder->lines.offset) ||
      !builder_require(builder, file != NULL && *file != '\0' && line != 0,
                       UNCOIL_INVALID_ARGUMENT))
    return;
  struct line_description *lines = &builder->lines;
  struct writer *out = &lines->program;
  const uint32_t number = file_number(&lines->files, file);
  if (number != lines->file) {
    put_byte(out, DW_LNS_set_file);
    put_uleb128(out, number);
  }
  put_advance(out, offset - lines->offset);
  put_byte(out, DW_LNS_advance_line);
  put_sleb128(out, (int64_t)line - (lines->line != 0 ? lines->line : 1));
  put_byte(out, DW_LNS_copy);
  lines->offset = offset;
  lines->file = number;
  lines->line = line;
}

static void put_extended(struct writer *out, uint8_t opcode, uint64_t operand, size_t size) {
  put_byte(out, DW_LNS_extended);
  put_uleb128(out, 1 + size);
  put_byte(out, opcode);
  put_number(out, operand, size);
}

void put_line_table(struct writer *out, const struct line_description *lines, uint64_t start,
                    uint64_t size) {
  if (lines->line == 0)
    return;
  const size_t table = begin_length(out);
  put_number(out, DWARF_VERSION, sizeof(uint16_t));
  const size_t header = begin_length(out);
  put_block(out, &line_parameters, sizeof line_parameters);
  put_bytes(out, &lines->files);
  put_byte(out, 0);
  end_length(out, header);

  put_extended(out, DW_LNE_set_address, start, sizeof start);
  put_bytes(out, &lines->program);
  put_advance(out, size - lines->offset);
  put_extended(out, DW_LNE_end_sequence, 0, 0);
  end_length(out, table);
}

enum { ABBREVIATION_UNIT = 1, ABBREVIATION_FUNCTION };

void put_abbreviations(struct writer *out) {
  /* clang-format off */
  static const uint8_t abbreviations[] = {
      ABBREVIATION_UNIT, DW_TAG_compile_unit, true,
      DW_AT_name, DW_FORM_string,
      DW_AT_low_pc, DW_FORM_addr,
      DW_AT_high_pc, DW_FORM_data4,
      DW_AT_language, DW_FORM_data1,
      DW_AT_stmt_list, DW_FORM_sec_offset,
      0, 0,
      ABBREVIATION_FUNCTION, DW_TAG_subprogram, false,
      DW_AT_name, DW_FORM_string,
      DW_AT_low_pc, DW_FORM_addr,
      DW_AT_high_pc, DW_FORM_data4,
      DW_AT_external, DW_FORM_flag_present,
      0, 0,
      0};
  /* clang-format on */
  put_block(out, abbreviations, sizeof abbreviations);
}

static void put_named_range(struct writer *out, uint8_t abbreviation, const char *name,
                            const struct gdb_function *function) {
  put_uleb128(out, abbreviation);
  put_string(out, name);
  put_number(out, function->start, sizeof(uint64_t));
  put_number(out, function->size, sizeof(uint32_t));
}

void put_source_unit(struct writer *out, const struct gdb_function *function,
                     size_t line_table_offset) {
  const size_t begun = begin_length(out);
  put_number(out, DWARF_VERSION, sizeof(uint16_t));
  put_number(out, 0, sizeof(uint32_t)); /* Where its abbreviations are. */
  put_byte(out, sizeof function->start);
  put_named_range(out, ABBREVIATION_UNIT, (const char *)function->line_table + FIRST_FILE_OFFSET,
                  function);
  put_byte(out, DW_LANG_C99); /* GDB takes C's names as they are, whatever is in them. */
  put_number(out, line_table_offset, sizeof(uint32_t));
  put_named_range(out, ABBREVIATION_FUNCTION, function->name, function);
  put_byte(out, 0);
  end_length(out, begun);
}
