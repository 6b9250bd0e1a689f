#include "personality/predict/excerpt.h"

/* The most that one byte of a signed LEB128 can hold. */
enum { MAX_FILTER = 63 };

_Static_assert((sizeof(struct excerpt) - sizeof(uint64_t) * EXCERPT_MAX_TYPES) % 8 == 0,
               "room for the padding before the types");

/* A filter is 0 for a cleanup, or counts backwards from the type table's end. The landing pad is
   given it, so an excerpt keeps the numbers, and only the part of the table that they span. */
struct filters {
  size_t count;
  uint64_t lowest, highest; /* Of those that name types; 0 if none does. */
};

static bool copy_actions(const struct dwarf_section *section, uint64_t action, uint8_t *out,
                         struct filters *filters) {
  for (uint64_t next = 1; next != 0; filters->count++) {
    struct reader record = reader_at(section, section_at(section, action));
    const uint64_t filter = read_sleb128(&record);
    action = section_address(section, record.at);
    next = read_sleb128(&record);
    action += next;
    /* A negative filter is an exception specification. */
    if (record.failed || filter > MAX_FILTER || filters->count == EXCERPT_MAX_ACTIONS)
      return false;
    *out++ = (uint8_t)filter;
    *out++ = next != 0;
    if (filter != 0 && (filters->lowest == 0 || filter < filters->lowest))
      filters->lowest = filter;
    if (filter > filters->highest)
      filters->highest = filter;
  }
  return filters->highest - filters->lowest < EXCERPT_MAX_TYPES;
}

/* A pointer that is indirect stays so: the loader may bind its slot elsewhere next time. */
static bool copy_types(const struct dwarf_section *section, const struct lsda *lsda,
                       const struct filters *filters, uint8_t *out) {
  const size_t size = encoded_size(lsda->type_encoding);
  if (lsda->type_encoding == DW_EH_PE_omit || size == 0)
    return false;
  for (uint64_t filter = filters->highest; filter >= filters->lowest; filter--) {
    struct reader entry = reader_at(section, section_at(section, lsda->types_end - filter * size));
    const uint64_t type =
        read_encoded_address(&entry, lsda->type_encoding, section, lsda->function_start);
    if (entry.failed)
      return false;
    __builtin_memcpy(out + (filters->highest - filter) * sizeof type, &type, sizeof type);
  }
  return true;
}

size_t excerpt_write(const struct dwarf_section *section, const struct lsda *lsda,
                     const struct call_site *site, struct excerpt *excerpt) {
  const uint64_t start = site->start - lsda->function_start;
  const uint64_t length = site->end - site->start;
  const uint64_t pad = site->landing_pad - lsda->function_start;
  const uint64_t action = lsda->call_sites + lsda->call_sites_size + site->action - 1;
  struct filters filters = {0};
  if (site->action == 0 || pad == 0 || (start | length | pad) > UINT32_MAX ||
      !copy_actions(section, action, excerpt->rest, &filters))
    return 0;

  uint8_t *const bytes = (uint8_t *)excerpt;
  size_t size = sizeof excerpt->head + 2 * filters.count;
  for (size_t i = 0; i < sizeof(uint64_t) && size % sizeof(uint64_t) != 0; i++)
    ((volatile uint8_t *)bytes)[size++] = 0; /* Volatile, or this becomes a call of memset. */
  if (filters.highest != 0 && !copy_types(section, lsda, &filters, bytes + size))
    return 0;

  const size_t types_offset =
      size + filters.highest * sizeof(uint64_t) - offsetof(struct excerpt, head.call_site_encoding);
  excerpt->head = (__typeof__(excerpt->head)){
      .base_encoding = DW_EH_PE_omit,
      .type_encoding = DW_EH_PE_absptr | (lsda->type_encoding & DW_EH_PE_indirect),
      .types_offset = {(uint8_t)(types_offset | 0x80), (uint8_t)(types_offset >> 7)},
      .call_site_encoding = DW_EH_PE_udata4,
      .call_sites_size = sizeof excerpt->head - offsetof(struct excerpt, head.start),
      .start = (uint32_t)start,
      .length = (uint32_t)length,
      .landing_pad = (uint32_t)pad,
      .first_action = 1};
  return filters.highest == 0 ? size
                              : size + (filters.highest - filters.lowest + 1) * sizeof(uint64_t);
}
