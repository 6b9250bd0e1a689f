#include "unwind/tools/lines/split_package.h"

#include <dwarf.h>

#include "unwind/tools/elf/compressed.h"

/* The size of a .debug_rnglists header, in 32-bit DWARF. */
enum { RANGE_LISTS_HEADER_BYTES = 12 };

struct split_package {
  struct arena arena;
  struct span file, index, info, abbreviations, string_offsets, strings, range_lists;
  struct span addresses, ranges; /* These two stay in the program. */
  struct packed_unit *units;     /* Those that are open. */
};

struct packed_unit {
  struct packed_unit *next;
  Dwarf *dwarf;
  struct span range_lists; /* Empty before DWARF 5. */
  Dwarf_Addr base;         /* The skeleton's address, which range lists count from. */
};

/* Then come the slots' ids and their rows, each column's section, and tables of offsets and sizes. */
struct index_header {
  uint16_t version, padding;
  uint32_t column_count, unit_count, slot_count;
};

/* Counts from 1. 0 if the index has no such unit. */
static uint32_t find_row(struct span index, uint64_t id) {
  struct index_header header;
  if (!span_read(index, 0, &header, sizeof header) || (header.version != 2 && header.version != 5))
    return 0;
  const uint64_t count = header.slot_count, stride = id >> 32 | 1;
  const struct span ids = span_part(index, sizeof header, count * sizeof id);
  const struct span rows = span_part(index, sizeof header + ids.size, count * sizeof(uint32_t));
  for (uint64_t tried = 0; tried < count; tried++) {
    const uint64_t slot = (id + tried * stride) & (count - 1);
    uint64_t found;
    uint32_t row;
    if (!span_item(ids, slot, &found, sizeof found) || !span_item(rows, slot, &row, sizeof row) ||
        row == 0)
      break;
    if (found == id)
      return row <= header.unit_count ? row : 0;
  }
  return 0;
}

/* The row's share of a section, whose DW_SECT_ number is `kind`. */
static struct span find_part(struct span index, uint64_t row, uint32_t kind, struct span section) {
  struct index_header header = {0};
  span_read(index, 0, &header, sizeof header);
  const uint64_t slot_bytes = sizeof(uint64_t) + sizeof(uint32_t), width = header.column_count;
  const struct span cells =
      span_up_to(index, sizeof header + header.slot_count * slot_bytes, UINT64_MAX);
  uint32_t heading, offset, size;
  for (uint64_t i = 0; i < width && span_item(cells, i, &heading, sizeof heading); i++)
    if (heading == kind && span_item(cells, row * width + i, &offset, sizeof offset) &&
        span_item(cells, (header.unit_count + row) * width + i, &size, sizeof size))
      return span_part(section, offset, size);
  return (struct span){0};
}

/* A copy, since the package may outlive `elf`. */
static struct span copy_section(const struct elf *elf, const char *name, struct arena *arena) {
  const struct span bytes = section_named(elf, name, arena);
  void *copy = bytes.size != 0 ? arena_allocate(arena, bytes.size, 1) : NULL;
  return copy != NULL ? (struct span){memcpy(copy, bytes.data, bytes.size), bytes.size}
                      : (struct span){0};
}

struct split_package *package_open(const char *path, const struct elf *skeletons, uint64_t id) {
  struct split_package package = {0}, *kept = NULL;
  struct arena *arena = &package.arena;
  struct elf elf;
  if (span_map_file(path, &package.file) == NULL && elf_parse(package.file, &elf) == NULL)
    package.index = section_named(&elf, ".debug_cu_index", arena);
  if (find_row(package.index, id) == 0 || (kept = arena_allocate(arena, 1, sizeof *kept)) == NULL) {
    package_close(&package);
    return NULL;
  }
  package.info = section_named(&elf, ".debug_info.dwo", arena);
  package.abbreviations = section_named(&elf, ".debug_abbrev.dwo", arena);
  package.string_offsets = section_named(&elf, ".debug_str_offsets.dwo", arena);
  package.strings = section_named(&elf, ".debug_str.dwo", arena);
  package.range_lists = section_named(&elf, ".debug_rnglists.dwo", arena);
  package.addresses = copy_section(skeletons, ".debug_addr", arena);
  package.ranges = copy_section(skeletons, ".debug_ranges", arena);
  *kept = package;
  return kept;
}

void package_close(struct split_package *package) {
  if (package == NULL)
    return;
  for (const struct packed_unit *unit = package->units; unit != NULL; unit = unit->next)
    libdw_close_sections(unit->dwarf);
  span_unmap_file(&package->file);
  arena_release(&package->arena);
}

/* The section from the offset that an attribute of the skeleton gives. */
static struct span from_base(struct span section, Dwarf_Die *skeleton, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word offset = 0;
  libdw.dwarf_formudata(libdw.dwarf_attr(skeleton, name, &attribute), &offset);
  return span_up_to(section, offset, UINT64_MAX);
}

struct packed_unit *package_open_unit(struct split_package *package, Dwarf_Die *skeleton,
                                      uint64_t id, Dwarf_Die *root) {
  if (package == NULL)
    return NULL;
  const struct span index = package->index;
  const uint32_t row = find_row(index, id);
  struct packed_unit *unit = arena_allocate(&package->arena, 1, sizeof *unit);
  if (row == 0 || unit == NULL)
    return NULL;
  unit->range_lists = find_part(index, row, DW_SECT_RNGLISTS, package->range_lists);
  libdw.dwarf_lowpc(skeleton, &unit->base);
  const struct span addresses = from_base(package->addresses, skeleton, DW_AT_addr_base);
  const struct named_bytes sections[] = {
      {".debug_info", find_part(index, row, DW_SECT_INFO, package->info)},
      {".debug_abbrev", find_part(index, row, DW_SECT_ABBREV, package->abbreviations)},
      {".debug_str_offsets", find_part(index, row, DW_SECT_STR_OFFSETS, package->string_offsets)},
      {".debug_str", package->strings},
      {".debug_rnglists", unit->range_lists},
      {".debug_addr", from_base(addresses, skeleton, DW_AT_GNU_addr_base)},
      {".debug_ranges", from_base(package->ranges, skeleton, DW_AT_GNU_ranges_base)}};
  unit->dwarf = libdw_open_sections(sections, COUNT_OF(sections), &package->arena);
  if (unit->dwarf == NULL)
    return NULL;
  unit->next = package->units;
  package->units = unit;
  Dwarf_CU *first;
  return libdw.dwarf_get_units(unit->dwarf, NULL, &first, NULL, NULL, root, NULL) == 0 ? unit
                                                                                       : NULL;
}

/* Where an entry's DWARF 5 range list begins, or 0. */
static ptrdiff_t range_list_of(const struct packed_unit *unit, Dwarf_Attribute *attribute) {
  Dwarf_Word number;
  uint32_t offset;
  return attribute->form == DW_FORM_rnglistx && libdw.dwarf_formudata(attribute, &number) == 0 &&
                 span_item(span_up_to(unit->range_lists, RANGE_LISTS_HEADER_BYTES, UINT64_MAX),
                           number, &offset, sizeof offset)
             ? RANGE_LISTS_HEADER_BYTES + (ptrdiff_t)offset
             : 0;
}

/* libdw does not know a packed unit's skeleton, and would begin each list with a base of 0. */
ptrdiff_t entry_ranges(const struct packed_unit *unit, Dwarf_Die *entry, ptrdiff_t at,
                       Dwarf_Addr *base, Dwarf_Addr *start, Dwarf_Addr *end) {
  Dwarf_Attribute attribute;
  if (unit == NULL || at != 0 || libdw.dwarf_attr(entry, DW_AT_ranges, &attribute) == NULL)
    return libdw.dwarf_ranges(entry, at, base, start, end);
  *base = unit->base;
  const ptrdiff_t list = range_list_of(unit, &attribute);
  at = libdw.dwarf_ranges(entry, list, base, start, end);
  /* In DWARF 4 every range counts from the base, so the first can be put right afterwards. */
  if (at > 0 && list == 0 && *base == 0) {
    *base = unit->base;
    *start += unit->base;
    *end += unit->base;
  }
  return at;
}
