/* Reads the input as .eh_frame_hdr followed by .eh_frame, as .eh_frame and as .debug_frame. Searches
   it in each way, runs its rules and expressions, and steps over mock memory. */
#include "abi-tests/fuzz/target.h"
#include "unwind/core/dwarf/search.h"
#include "unwind/core/site/site.h"
#include "unwind/core/step/caller.h"

enum { MAX_FDES = 12, MAX_STEPS = 3, MAX_TRIED_BYTES = 256, STACK = 0x7f5000 };

static uncoil_registers registers_at(uint64_t address) {
  uncoil_registers frame = {.known = CALL_REGISTERS};
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    frame.value[number] = register_is_known(&frame, number) ? STACK + number * 64 : 0;
  frame.value[UNCOIL_RIP] = address + 1;
  return frame;
}

/* The step that a shape gives. It is taken over words that each hold their own distance from the CFA,
   which shows where it would read. */
static bool step_by_site(const struct site *site, uncoil_registers *frame) {
  uint64_t *value = frame->value;
  uint64_t cfa = site_cfa(site, value[UNCOIL_SP], value[UNCOIL_FP]), top = cfa;
  if (site_kind(site->shape) == SITE_REALIGNED) {
    top = value[UNCOIL_FP] + FRAME_LINK_BYTES;
    if (!memory_read_word(&mock_memory, value[UNCOIL_FP] - site->cfa_offset, &cfa))
      return false;
  }
  value[UNCOIL_SP] = cfa;
  frame->known |= shape_scratch(site->shape);
  if (site_kind(site->shape) == SITE_OUTERMOST) {
    *frame = (uncoil_registers){.value[UNCOIL_SP] = cfa, .known = POSITION_REGISTERS};
    return true;
  }
  uint64_t words[32], distance[UNCOIL_REGISTER_COUNT] = {0};
  for (size_t i = 0; i < COUNT_OF(words); i++)
    words[i] = sizeof words - i * SLOT_BYTES;
  shape_step(site->shape, address_of(words) + sizeof words, distance, NULL);
  distance[UNCOIL_PC] = shape_return_address(site->shape, address_of(words) + sizeof words, false);
  distance[UNCOIL_SP] = 0;
  bool is_readable = true;
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++) {
    assert(distance[number] <= shape_depth(site->shape));
    is_readable &=
        distance[number] == 0 ||
        memory_read_word(&mock_memory, (number == UNCOIL_PC ? cfa : top) - distance[number],
                         &value[number]);
  }
  return is_readable;
}

/* Whether the one-pass decoder, if it accepts the FDE, makes the site that the full rules make. */
static bool usual_decoder_agrees(const struct fde *fde, uint64_t address) {
  struct site quick, full;
  return !site_from_usual_fde(fde, address, &quick) ||
         (site_from_rules(fde, address, &full) == UNCOIL_OK && quick.shape == full.shape &&
          quick.cfa_offset == full.cfa_offset && quick.args_size == full.args_size);
}

static void site_agrees(const struct fde *fde, uint64_t address) {
  uncoil_registers frame = registers_at(address);
  struct site site;
  assert(usual_decoder_agrees(fde, address));
  if (site_from_rules(fde, address, &site) != UNCOIL_OK || (site.shape & SITE_COMPLEX) != 0 ||
      site_kind(site.shape) == SITE_SIGNAL)
    return;
  struct caller caller;
  const uncoil_status status = caller_by_table(fde, &frame, &mock_memory, &caller, NULL);
  const bool stepped = step_by_site(&site, &frame);
  assert(status == (stepped ? UNCOIL_OK : UNCOIL_UNREADABLE_MEMORY));
  registers_clear_unknown(&caller.registers);
  assert(!stepped || memcmp(&frame, &caller.registers, sizeof frame) == 0);
}

/* Every caller is made to be in the same function, so that its rules meet their own results. */
static void walk_from(const struct fde *fde, uint64_t address) {
  uncoil_registers frame = registers_at(address);
  struct progress_guard guard = {0};
  struct caller caller;
  for (int step = 0; step < MAX_STEPS; step++) {
    if (caller_by_table(fde, &frame, &mock_memory, &caller, NULL) != UNCOIL_OK ||
        progress_check(&guard, &frame, &caller) != UNCOIL_OK)
      return;
    assert((caller.registers.known & POSITION_REGISTERS) == POSITION_REGISTERS);
    for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
      assert(register_is_known(&caller.registers, number) || caller.registers.value[number] == 0);
    frame = caller.registers;
    frame.value[UNCOIL_RIP] = address + (frame.interrupted == 0);
  }
}

static void exercise(const struct fde *fde) {
  assert(fde->start < fde->end && fde->return_column < UNCOIL_REGISTER_COUNT);
  assert(lies_within(fde->initial_instructions, &fde->section));
  assert(lies_within(fde->instructions, &fde->section));
  const uint64_t middle = fde->start + (fde->end - fde->start) / 2;
  site_agrees(fde, fde->start);
  site_agrees(fde, middle);
  site_agrees(fde, fde->end - 1);
  walk_from(fde, middle);
}

static bool overlaps_another(const struct fde *fdes, size_t count, const struct fde *fde) {
  for (const struct fde *other = fdes; other < fdes + count; other++)
    if (other != fde && other->start < fde->end && fde->start < other->end)
      return true;
  return false;
}

static void read_records(const struct dwarf_section *frames, const uint8_t *first,
                         const struct fde_table *header_table) {
  struct fde fdes[MAX_FDES], found;
  size_t count = 0, total;
  for (const uint8_t *at = first; at < frames->end && at < first + MAX_TRIED_BYTES; at++)
    if (dwarf_parse_fde(frames, at, &found) == UNCOIL_OK)
      assert(lies_within(found.instructions, frames) && usual_decoder_agrees(&found, found.start));
  const uint8_t *at = first;
  while (count < MAX_FDES && dwarf_next_fde(frames, &at, &fdes[count]) == UNCOIL_OK)
    exercise(&fdes[count++]);
  dwarf_count_fdes(frames, first, &total);
  assert(count == (total < MAX_FDES ? total : MAX_FDES));

  struct fde_pair pairs[2 * MAX_FDES + SORT_DIGITS];
  assert(sizeof pairs >= dwarf_table_bytes(count));
  const struct fde_table built = dwarf_build_table(frames, first, pairs, count);
  assert(built.count == count);
  for (size_t i = 0; i < count; i++) {
    assert(i == 0 || pairs[i - 1].start <= pairs[i].start);
    const uint64_t address = i % 2 == 0 ? fdes[i].start : fdes[i].end - 1;
    const bool is_only_answer = !overlaps_another(fdes, count, &fdes[i]);
    assert(dwarf_search_records(frames, first, address, &found) == UNCOIL_OK);
    assert(!is_only_answer || found.record == fdes[i].record);
    const uncoil_status status = dwarf_search_table(&built, frames, address, &found);
    assert(!is_only_answer || (status == UNCOIL_OK && found.record == fdes[i].record));
    if (dwarf_search_table(&built, frames, fdes[i].end, &found) == UNCOIL_OK)
      assert(fde_covers(&found, fdes[i].end));
    if (header_table->pairs != NULL &&
        dwarf_search_table(header_table, frames, address, &found) == UNCOIL_OK)
      assert(fde_covers(&found, address));
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct dwarf_section section = section_of(data, size);
  uint64_t eh_frame;
  struct fde_table table;
  if (dwarf_read_header(&section, INPUT_ADDRESS, &eh_frame, &table)) {
    if (section_at(&section, eh_frame) != NULL)
      read_records(&section, section_at(&section, eh_frame), &table);
    return 0;
  }
  table.pairs = NULL;
  section.load_bias = size % 2 * PAGE_BYTES;
  read_records(&section, data, &table);
  section.is_debug_frame = true;
  read_records(&section, data, &table);
  return 0;
}
