/* usage: readelf --debug-dump=frames-interp FILE | sweep_file FILE [--every-address]

   At the first and last address of each row of each FDE: searches for the FDE, steps over a made-up
   stack by each route, and compares the caller's registers with those that readelf's row gives.
   Prints the first differences, and then lines of a count and what it counts. */
#include <err.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "abi-tests/fuzz/oracle/expected_step.h"
#include "abi-tests/fuzz/oracle/made_up_stack.h"
#include "abi-tests/fuzz/oracle/routes.h"
#include "unwind/core/dwarf/search.h"

enum { DIFFERENCES_SHOWN = 5 };

static struct dwarf_section frames;
static struct fde_table table;
static size_t our_fde_count;
static Dwarf_CFI *cfi;
static bool takes_every_address;
static struct {
  uint64_t fdes, rows, addresses, overlapped, unlisted, unjudged, differences, steps[ROUTE_COUNT];
} count;

/* Indirect pointers are not compared, and a file has not had them relocated. */
static bool read_nothing(void *data, uint64_t address, void *out, size_t size) {
  (void)data, (void)address;
  memset(out, 0, size);
  return true;
}

static bool find_section(Elf *elf, const char *name, struct dwarf_section *found) {
  static const struct memory nothing = {.read = read_nothing};
  size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
    GElf_Shdr header;
    const char *own =
        gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
    const Elf_Data *data = own && strcmp(own, name) == 0 ? elf_rawdata(section, NULL) : NULL;
    if (data == NULL || data->d_buf == NULL)
      continue;
    const uint8_t *bytes = data->d_buf;
    *found = (struct dwarf_section){.begin = bytes,
                                    .end = bytes + data->d_size,
                                    .bias = header.sh_addr - address_of(bytes),
                                    .memory = &nothing};
    return true;
  }
  return false;
}

/* The linker's search table, or else the one that uncoil would build. */
static void open_search_table(Elf *elf) {
  struct dwarf_section header;
  uint64_t eh_frame;
  if (find_section(elf, ".eh_frame_hdr", &header) &&
      dwarf_read_header(&header, section_address(&header, header.begin), &eh_frame, &table) &&
      table.pairs != NULL)
    return;
  struct fde_pair *pairs = malloc(dwarf_table_bytes(our_fde_count) + 1);
  if (pairs == NULL)
    err(2, "no room for a search table");
  table = dwarf_build_table(&frames, frames.begin, pairs, our_fde_count);
}

/* Names what the file counts as. Only "files swept" have been opened. */
static const char *open_file(const char *path, bool *is_open) {
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(open(path, O_RDONLY), ELF_C_READ_MMAP, NULL);
  GElf_Ehdr header;
  if (elf == NULL || gelf_getehdr(elf, &header) == NULL)
    return "files left out: malformed";
  if (header.e_machine != SWEPT_MACHINE || gelf_getclass(elf) != ELFCLASS64)
    return "files left out: for another CPU";
  if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
    return "files left out: not linked";
  if (!find_section(elf, ".eh_frame", &frames))
    return "files left out: no .eh_frame";
  dwarf_count_fdes(&frames, frames.begin, &our_fde_count);
  open_search_table(elf);
  cfi = dwarf_getcfi_elf(elf);
  *is_open = true;
  return "files swept";
}

static void report(uint64_t address, const char *route, const char *what) {
  if (count.differences++ < DIFFERENCES_SHOWN)
    printf("a difference at 0x%" PRIx64 ", in %s: %s\n", address, route, what);
}

/* The name of what is wrong, or null. */
static const char *wrong_register(const struct route *route, const uncoil_registers *frame,
                                  const uncoil_registers *caller,
                                  const struct expected_step *expected) {
  if (expected->is_outermost)
    return caller->value[UNCOIL_PC] == 0 ? NULL : "the stack should end";
  for (register_set rest = route->follows; rest != 0; rest &= rest - 1) {
    const uint32_t number = first_register(rest);
    const bool is_unruled = (expected->unruled & REGISTER_BIT(number)) != 0;
    const bool is_right =
        register_is_known(caller, number)
            ? caller->value[number] == expected->value[number]
            : is_unruled && ((SCRATCH_REGISTERS & REGISTER_BIT(number)) != 0 ||
                             is_undefined(cfi, frame, column_of_register(number)));
    if (!is_right)
      return register_name(number);
  }
  return NULL;
}

/* BOLT leaves a function out of its table if an empty one has the same address. */
static bool linker_left_out(const struct fde *fde) {
  if (table.is_wide)
    return false;
  for (uint64_t i = 0; i < table.count; i++) {
    int32_t pair[2];
    memcpy(pair, table.pairs + i * sizeof pair, sizeof pair);
    if (table.base + (uint64_t)pair[1] == section_address(&frames, fde->record))
      return false;
  }
  return true;
}

static void compare_search(const struct fde *fde, uint64_t address) {
  struct fde found;
  if (dwarf_search_table(&table, &frames, address, &found) == UNCOIL_OK &&
      fde_covers(&found, address))
    count.overlapped += found.record != fde->record;
  else if (linker_left_out(fde))
    count.unlisted++;
  else
    report(address, "the search", "no FDE");
}

static void compare_at(const struct span *span, const struct fde *fde, uint64_t address) {
  count.addresses++;
  compare_search(fde, address);
  const struct cell cfa = span->row.cfa;
  const uncoil_registers frame =
      make_up_frame(address, cfa.kind == CELL_REGISTER ? cfa.operand : UNCOIL_REGISTER_COUNT,
                    span->row.cfa_offset);
  struct expected_step expected;
  if (!expect_step(cfi, span, &frame, &expected)) {
    count.unjudged++;
    return;
  }
  for (size_t i = 0; i < ROUTE_COUNT; i++) {
    uncoil_registers caller;
    const enum route_outcome outcome = routes[i].step(fde, &frame, &caller);
    count.steps[i] += outcome != ROUTE_DECLINED;
    const char *what = outcome == ROUTE_STEPPED
                           ? wrong_register(&routes[i], &frame, &caller, &expected)
                       : outcome == ROUTE_FAILED ? "it fails"
                                                 : NULL;
    if (what != NULL && outcome == ROUTE_STEPPED && cfi != NULL && !libdw_has_row(cfi, address)) {
      count.unjudged++;
      return;
    }
    if (what != NULL)
      report(address, routes[i].name, what);
  }
}

static void compare_span(const struct span *span) {
  count.fdes += span->start == span->function_start;
  count.rows++;
  struct fde fde;
  const uint8_t *record =
      section_at(&frames, section_address(&frames, frames.begin) + span->fde_offset);
  if (dwarf_parse_fde(&frames, record, &fde) != UNCOIL_OK || fde.start != span->function_start ||
      fde.end != span->function_end) {
    report(span->start, "the FDE", "its range");
    return;
  }
  const uint64_t last = span->end - 1;
  for (uint64_t at = span->start; at < last; at = takes_every_address ? at + 1 : last)
    compare_at(span, &fde, at);
  compare_at(span, &fde, last);
}

static void print_count(uint64_t number, const char *what, const char *more) {
  printf("%" PRIu64 " %s%s\n", number, what, more);
}

int main(int argc, char **argv) {
  takes_every_address = argc == 3 && strcmp(argv[2], "--every-address") == 0;
  if (argc != 2 + takes_every_address)
    errx(2, "usage: sweep_file FILE [--every-address]");
  bool is_open = false;
  print_count(1, open_file(argv[1], &is_open), "");
  if (!is_open)
    return 0;
  make_up_stack();
  read_spans(stdin, compare_span);
  if (count.fdes != our_fde_count)
    report(section_address(&frames, frames.begin), "the section", "its number of FDEs");
  print_count(count.fdes, "FDEs", "");
  print_count(count.rows, "rows", "");
  print_count(count.addresses, "addresses", "");
  for (size_t i = 0; i < ROUTE_COUNT; i++)
    print_count(count.steps[i], "steps by ", routes[i].name);
  print_count(count.overlapped, "addresses where the search finds another FDE that covers them",
              "");
  print_count(count.unlisted, "addresses whose FDE the file's own search table omits", "");
  print_count(count.unjudged, "addresses that the other readers cannot judge", "");
  print_count(count.differences, "differences", "");
  return count.differences != 0;
}
