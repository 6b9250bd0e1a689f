#include "unwind/tools/elf/go_table.h"

#include "unwind/core/dwarf/reader.h"
#include "unwind/tools/elf/linkage.h"

static const uint32_t magic_of_1_18 = 0xfffffff0, magic_of_1_20 = 0xfffffff1;
enum { FLAGS_OFFSET_OF_1_18 = 37, FLAGS_OFFSET_OF_1_20 = 41, FLAG_WRITES_SP = 2 };
enum { TEXT_OFFSET_IN_MODULE = 176 };

struct go_header {
  uint32_t magic;
  uint8_t padding[2], instruction_size, pointer_size;
  uint64_t function_count, file_count, text;
  uint64_t names, units, files, programs, functions; /* Offsets from the header. */
};

/* The functions begin with one of these each, in order of address, and one for the end. */
struct go_index_entry {
  uint32_t start, record;
};

struct go_record {
  uint32_t start, name, argument_size, defer_return, frame_size_program;
};

static bool read_go_header(struct span bytes, struct go_header *header) {
  return span_read(bytes, 0, header, sizeof *header) &&
         (header->magic == magic_of_1_18 || header->magic == magic_of_1_20) &&
         header->padding[0] == 0 && header->padding[1] == 0 && header->instruction_size != 0 &&
         header->pointer_size == sizeof(uint64_t) && header->functions < bytes.size &&
         header->function_count < (bytes.size - header->functions) / sizeof(struct go_index_entry);
}

/* The system's linker merges the table's section into another, if the file is relocatable. */
static bool find_go_section(const struct elf *elf, Elf64_Shdr *section) {
  return elf_find_section(elf, ".go.buildinfo", section) &&
         (elf_find_section(elf, ".gopclntab", section) ||
          elf_find_section(elf, ".data.rel.ro.gopclntab", section) ||
          elf_find_section(elf, ".data.rel.ro", section));
}

/* From Go 1.26 the header leaves this to the runtime's record of the module. */
static uint64_t find_text(const struct elf *elf, uint64_t header) {
  const uint64_t text = linkage_pointer_at(elf, header + offsetof(struct go_header, text)).address;
  Elf64_Shdr module;
  return text == 0 && elf_find_section(elf, ".go.module", &module)
             ? linkage_pointer_at(elf, module.sh_addr + TEXT_OFFSET_IN_MODULE).address
             : text;
}

struct go_table go_table_of(const struct elf *elf) {
  Elf64_Shdr section;
  if (!find_go_section(elf, &section))
    return (struct go_table){0};
  const struct span contents = elf_section_bytes(elf, &section);
  for (size_t offset = 0; offset < contents.size; offset += sizeof(uint64_t)) {
    const struct span bytes = span_up_to(contents, offset, UINT64_MAX);
    struct go_header header;
    if (!read_go_header(bytes, &header))
      continue;
    const uint64_t text = find_text(elf, section.sh_addr + offset);
    return (struct go_table){.function_count = text != 0 ? header.function_count : 0,
                             .text = text,
                             .instruction_size = header.instruction_size,
                             .names = span_up_to(bytes, header.names, UINT64_MAX),
                             .programs = span_up_to(bytes, header.programs, UINT64_MAX),
                             .functions = span_up_to(bytes, header.functions, UINT64_MAX),
                             .flags_offset = header.magic == magic_of_1_18 ? FLAGS_OFFSET_OF_1_18
                                                                           : FLAGS_OFFSET_OF_1_20};
  }
  return (struct go_table){0};
}

/* A program is pairs of LEB128 numbers: a change in the value, which starts at -1, with its sign in
   the lowest bit; and how many of the shortest instructions the value then holds for. No change
   ends it. */
static bool value_at(struct span program, uint64_t offset, uint64_t *value) {
  if (program.data == NULL)
    return false;
  struct reader reader = {program.data, program.data + program.size, false};
  *value = UINT64_MAX;
  for (uint64_t end = 0; end <= offset;) {
    const uint64_t change = read_uleb128(&reader), length = read_uleb128(&reader);
    if (reader.failed || (change == 0 && end != 0) || length > UINT32_MAX)
      return false;
    *value += change >> 1 ^ -(change & 1);
    end += length;
  }
  return *value <= INT32_MAX;
}

static struct go_index_entry index_entry(const struct go_table *table, uint64_t index) {
  struct go_index_entry entry = {0};
  span_item(table->functions, index, &entry, sizeof entry);
  return entry;
}

bool go_find_function(const struct go_table *table, uint64_t address,
                      struct go_function *function) {
  const uint64_t offset = address - table->text;
  uint64_t low = 0, high = table->function_count;
  if (high == 0 || offset < index_entry(table, low).start ||
      offset >= index_entry(table, high).start)
    return false;
  while (high - low > 1) {
    const uint64_t middle = low + (high - low) / 2;
    if (index_entry(table, middle).start <= offset)
      low = middle;
    else
      high = middle;
  }
  const struct go_index_entry entry = index_entry(table, low);
  struct go_record record;
  uint8_t flags;
  if (!span_read(table->functions, entry.record, &record, sizeof record) ||
      !span_read(table->functions, entry.record + table->flags_offset, &flags, sizeof flags) ||
      record.start != entry.start || record.frame_size_program == 0)
    return false;
  *function = (struct go_function){.name = span_string(table->names, record.name),
                                   .start = table->text + entry.start,
                                   .switches_stack = (flags & FLAG_WRITES_SP) != 0};
  return function->name != NULL && address >= function->start &&
         value_at(span_up_to(table->programs, record.frame_size_program, UINT64_MAX),
                  (offset - entry.start) / table->instruction_size, &function->frame_size);
}
