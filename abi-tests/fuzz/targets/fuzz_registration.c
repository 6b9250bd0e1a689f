/* Registers and deregisters as the input says, and compares each lookup with a plain model. The
   first byte chooses the level: ranges in the index, sound tables, or the input itself as a table. */
#include <sys/mman.h>

#include "abi-tests/fuzz/target.h"
#include "compat/libgcc/registration.h"
#include "compat/libgcc/table_scan.h"
#include "unwind/core/registry/code_index.h"

enum { CODE = 0x10000, MAX_OPERATIONS = 400 };

/* ---- Ranges that overlap in any way ---- */

enum { RANGES = 80, WATCHED_RANGES = 6 };

static struct range {
  struct code_range *entry; /* Null while it is not registered. */
  uint64_t start, end, rank;
  struct found_code cached; /* What a lookup of its start once gave, and the stamp of that. */
  uint64_t stamp;
} ranges[RANGES];

/* While its stamp holds, that is still the answer. */
static void check_cached(struct range *range) {
  struct found_code found = {0};
  const bool is_found = registry_find(range->start, &found);
  if (range->stamp != 0 && registry_stamp_holds(range->stamp, range->cached.range, range->start))
    assert(is_found && found.code.data == range->cached.code.data);
  range->cached = found;
  range->stamp = is_found ? registry_stamp(&found, UINT32_MAX) : 0;
}

static void check_ranges_at(uint64_t address) {
  const struct range *best = NULL;
  bool overlaps = false;
  for (const struct range *range = ranges; range < ranges + RANGES; range++) {
    if (range->entry == NULL || address >= range->end)
      continue;
    overlaps |= range->start < address + 3;
    if (range->start <= address && (best == NULL || range->rank > best->rank))
      best = range;
  }
  struct found_code found;
  assert(registry_find(address, &found) == (best != NULL));
  assert(best == NULL || (found.range->rank == found.rank && found.code.data == best));
  assert((registry_newest(ALL_CODE, address, address + 3) != NULL) == overlaps);
}

static void play_ranges(struct reader input) {
  registry_lock();
  for (uint64_t age = 1; age < MAX_OPERATIONS && reader_left(&input) != 0; age++) {
    struct range *range = &ranges[read_byte(&input) % RANGES];
    if (range->entry != NULL) {
      registry_remove(range->entry);
      range->entry = NULL;
    } else {
      const uint8_t flags = read_byte(&input);
      const int shift = flags % 8 * (flags % 8);
      range->start = CODE + ((uint64_t)read_byte(&input) << shift);
      range->end = range->start + 1 + ((uint64_t)read_byte(&input) << (flags & 8 ? shift : 0));
      const bool is_provider = flags >= 0xe0 && registry_newest(CODE_KIND_BIT(CODE_PROVIDER),
                                                                range->start, range->end) == NULL;
      range->stamp = 0;
      range->rank = is_provider ? age + MAX_OPERATIONS : age;
      const struct code code = {.start = range->start, .end = range->end, .data = range};
      range->entry = registry_add(is_provider ? CODE_PROVIDER : CODE_BUILT, &code);
      assert(range->entry != NULL);
    }
    check_ranges_at(range->start - 1);
    check_ranges_at(range->start);
    check_ranges_at(range->end - 1);
    check_ranges_at(range->end);
    for (range = ranges; range < ranges + WATCHED_RANGES; range++)
      check_cached(range);
  }
  for (struct range *range = ranges; range < ranges + RANGES; range++) {
    if (range->entry == NULL)
      continue;
    check_ranges_at(range->start);
    registry_remove(range->entry);
    range->entry = NULL;
  }
  registry_unlock();
}

/* ---- Sound sections, registered from any of their FDEs ---- */

enum { SECTIONS = 3, FDES = 48, FUNCTION_BYTES = 16 };

static struct section {
  uint8_t cie[16];
  struct plain_fde {
    uint32_t length, cie;
    uint64_t start, size;
  } fdes[FDES];
  uint32_t terminator;
  bool begins[FDES +
              1]; /* The model: whether a registration begins at that FDE, or last, at the CIE. */
} sections[SECTIONS];

static void write_sections(void) {
  static const uint8_t cie[] = {12, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0x78, 16, 0x0c, 7, 8};
  for (size_t s = 0; s < SECTIONS; s++) {
    memset(sections[s].begins, 0, sizeof sections[s].begins);
    memcpy(sections[s].cie, cie, sizeof cie);
    for (size_t i = 0; i < FDES; i++) {
      struct plain_fde *fde = &sections[s].fdes[i];
      *fde = (struct plain_fde){sizeof *fde - 4, (uint32_t)((uint8_t *)&fde->cie - sections[s].cie),
                                CODE + (i * SECTIONS + s) * FUNCTION_BYTES, FUNCTION_BYTES};
    }
  }
}

/* `first` is an FDE, or FDES for the CIE. */
static void toggle(struct section *section, int first) {
  const void *pointer = first == FDES ? (void *)section->cie : &section->fdes[first];
  static uint64_t objects[SECTIONS][FDES + 1][6];
  void *object = objects[section - sections][first];
  struct registration removed = {.pointer = pointer};
  if (section->begins[first])
    assert(registration_remove(&removed) && removed.object == object);
  else
    registration_add(&(struct registration){.pointer = pointer, .object = object});
  section->begins[first] ^= true;

  /* As in libgcc, a registration covers all from its pointer on. A throw finds any of that. */
  bool is_covered = section->begins[FDES];
  for (int i = 0; i < FDES; i++) {
    const struct plain_fde *fde = &section->fdes[i];
    struct found_code found;
    bool is_registered = registry_find(fde->start, &found);
    is_covered |= section->begins[i];
    assert(is_registered ? is_covered : !section->begins[i] && !section->begins[FDES]);
    if (!is_registered && (i + first) % 16 == 0) {
      is_registered = registration_find_unread(fde->start) && registry_find(fde->start, &found);
      assert(is_registered == is_covered);
    }
    assert(!is_registered || found.code.data == fde);
    assert((registry_newest(ALL_CODE, fde->start, fde->start + fde->size) != NULL) ==
           is_registered);
  }
}

static void play_sections(struct reader input) {
  write_sections();
  for (int count = 0; count < MAX_OPERATIONS / 8 && reader_left(&input) != 0; count++) {
    const uint8_t choice = read_byte(&input);
    toggle(&sections[choice % SECTIONS], choice / SECTIONS % (FDES + 1));
  }
  for (struct section *section = sections; section < sections + SECTIONS; section++)
    for (int i = 0; i <= FDES; i++)
      if (section->begins[i])
        toggle(section, i);
}

/* ---- Any bytes, registered from anywhere and any number of times ---- */

enum { TABLE_BYTES = 2 * PAGE_BYTES, POINTERS = 6 };

/* Readable pages, with nothing else that a 32-bit offset could reach. */
static uint8_t *fenced_pages(void) {
  const size_t fence = (size_t)3 << 30;
  static uint8_t *pages;
  if (pages == NULL) {
    uint8_t *all = mmap(NULL, 2 * fence, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(all != MAP_FAILED);
    pages = all + fence;
    mprotect(pages, TABLE_BYTES, PROT_READ | PROT_WRITE);
  }
  return pages;
}

/* Registering reads only an FDE's range, so the rest of it may be malformed. */
static void check_fde(uint64_t start, uint64_t end, uint64_t record, uint64_t table) {
  (void)table;
  const uint64_t pages = address_of(fenced_pages());
  assert(record - pages < TABLE_BYTES);
  for (int i = 0; i < 2; i++) {
    const uint64_t address = i == 0 ? start : end - 1;
    struct found_code found;
    struct fde fde;
    assert(registry_find(address, &found));
    assert(address_of(found.code.data) - found.code.readable_before >= pages);
    assert(address_of(found.code.data) + found.code.readable_after <= pages + TABLE_BYTES);
    fde.section = code_section(&found.code, found.bases, &probed_memory);
    assert(dwarf_parse_fde_in_place(found.code.data, &fde) != UNCOIL_OK ||
           fde_covers(&fde, address));
  }
}

/* Every FDE that parses is found, whatever comes before it. */
static void check_sound_fdes(uint64_t at, struct table_bases bases) {
  struct table_scan scan = {.bases = bases};
  struct found_code found;
  for (struct scanned_record record; (record = table_scan_parse(&scan, at)).address != 0;
       at = record.next)
    assert(record.end == 0 ||
           (registry_find(record.start, &found) && registry_find(record.end - 1, &found)));
}

static void play_bytes(struct reader input) {
  uint8_t *pages = fenced_pages();
  struct reader choices = read_block(&input, POINTERS);
  const size_t size = reader_left(&input) < TABLE_BYTES ? reader_left(&input) : TABLE_BYTES;
  uint8_t *table = pages + TABLE_BYTES - size;
  memset(pages, 0, TABLE_BYTES - size);
  memcpy(table, input.at, size);

  uint64_t objects[POINTERS][6];
  const void *lists[POINTERS][3], *pointers[POINTERS];
  for (size_t i = 0; i < POINTERS; i++) {
    const uint8_t choice = read_byte(&choices);
    const bool is_list = choice >= 0xc0, has_bases = (choice & 0x40) != 0;
    lists[i][0] = table + choice % 64 * 4;
    lists[i][1] = table;
    lists[i][2] = NULL;
    pointers[i] = is_list ? lists[i] : lists[i][0];
    registration_add(&(struct registration){
        pointers[i], is_list ? FORM_LIST : FORM_TABLE, objects[i], {CODE * has_bases, 0}, 0});
    if (i == 0)
      check_sound_fdes(address_of(lists[0][0]), (struct table_bases){CODE * has_bases, 0});
  }
  for (size_t i = 0; i < POINTERS; i++) {
    registration_visit_fdes(check_fde);
    assert(registration_remove(&(struct registration){.pointer = pointers[(i + size) % POINTERS]}));
  }
  assert(!registration_remove(&(struct registration){.pointer = pointers[0]}));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static void (*const levels[])(struct reader) = {play_ranges, play_sections, play_bytes};
  struct reader input = {data, data + size, false};
  const uint8_t level = read_byte(&input);
  levels[level % COUNT_OF(levels)](input);
  assert(code_index.root == 0);
  return 0;
}
