/* usage: readelf --debug-dump=frames-interp FILE | compare FILE [EVERY_NTH_FDE]

   At every address of every FDE: searches .eh_frame_hdr, and compares with readelf's row both the
   full rules and the site that is made from them. */
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "abi-tests/fuzz/oracle/readelf.h"
#include "abi-tests/fuzz/site-offsets.h"
#include "unwind/core/dwarf/search.h"

static struct dwarf_section frames;
static struct fde_table table;
static uint64_t eh_frame, every = 1;
static struct { uint64_t fdes_seen, fdes, rows, addresses, compact, differences; } count;

/* Indirect pointers are not compared, and a file has not had them relocated. */
static bool read_nothing(void *data, uint64_t address, void *out, size_t size) {
  (void)data, (void)address;
  memset(out, 0, size);
  return true;
}

/* The whole file, placed so that its segment at `address` has the right addresses. */
static struct dwarf_section file_around(const Elf64_Ehdr *elf, size_t size, uint64_t address) {
  static const struct memory nothing = {.read = read_nothing};
  const uint8_t *file = (const uint8_t *)elf;
  const Elf64_Phdr *segment = (const Elf64_Phdr *)(file + elf->e_phoff);
  for (size_t i = 0; i < elf->e_phnum; i++, segment++)
    if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
      return (struct dwarf_section){.begin = file,
                                    .end = file + size,
                                    .bias = segment->p_vaddr - segment->p_offset - address_of(file),
                                    .memory = &nothing};
  errx(2, "no segment holds 0x%" PRIx64, address);
}

static void open_tables(const char *path) {
  const int file = open(path, O_RDONLY);
  const size_t size = (size_t)lseek(file, 0, SEEK_END);
  const Elf64_Ehdr *elf = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (elf == MAP_FAILED || memcmp(elf->e_ident, ELFMAG, SELFMAG) != 0)
    errx(2, "cannot read %s as an ELF file", path);
  const Elf64_Phdr *segment = pointer_at(address_of(elf) + elf->e_phoff);
  for (size_t i = 0; i < elf->e_phnum; i++, segment++) {
    if (segment->p_type != PT_GNU_EH_FRAME)
      continue;
    const struct dwarf_section header = file_around(elf, size, segment->p_vaddr);
    if (!dwarf_read_header(&header, segment->p_vaddr, &eh_frame, &table))
      break;
    frames = file_around(elf, size, eh_frame);
    return;
  }
  errx(2, "%s has no .eh_frame_hdr", path);
}

static bool same_cell(struct cell cell, enum rule_kind kind, uint64_t operand) {
  const bool has_operand = kind == RULE_OFFSET || kind == RULE_VAL_OFFSET || kind == RULE_REGISTER;
  return cell.kind == (kind == RULE_UNDEFINED ? RULE_NONE : kind) &&
         (!has_operand || cell.operand == operand);
}

static bool same_cfa(const struct printed_row *printed, uint64_t number, uint64_t offset) {
  return same_cell(printed->cfa, RULE_REGISTER, number) && printed->cfa_offset == offset;
}

static bool rules_agree(const struct printed_row *printed, const struct rules *rules) {
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++)
    if (!same_cell(printed->cells[number], rules->kind[number], rules->operand[number]))
      return false;
  return rules->cfa_expression != 0 ? printed->cfa.kind == RULE_EXPRESSION
                                    : same_cfa(printed, rules->cfa_register, rules->cfa_offset);
}

static bool site_agrees(const struct printed_row *printed, const struct site *site) {
  if (!same_cfa(printed, (site->shape & SITE_CFA_FROM_RBP) != 0 ? UNCOIL_RBP : UNCOIL_RSP,
                site->cfa_offset))
    return false;
  if ((site->shape & SITE_OUTERMOST) != 0)
    return printed->cells[UNCOIL_RIP].kind == RULE_NONE;
  const uncoil_registers offsets = site_offsets(site);
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++) {
    const struct cell cell = printed->cells[number];
    const bool is_unchanged = cell.kind == RULE_NONE || cell.kind == RULE_SAME_VALUE;
    const uint64_t offset = offsets.value[number];
    if (offset == 0 ? !is_unchanged : !same_cell(cell, RULE_OFFSET, offset))
      return false;
  }
  return true;
}

/* What differs at the address, or null. */
static const char *compare_at(const struct span *span, uint64_t address) {
  struct fde fde;
  if (dwarf_search_table(&table, &frames, address, &fde) != UNCOIL_OK ||
      section_address(&frames, fde.record) - eh_frame != span->fde_offset ||
      fde.start != span->function_start || fde.end != span->function_end)
    return "the FDE";
  if (address == fde.start && !usual_parser_agrees(&frames, fde.record))
    return "the FDE of a usual CIE";
  struct rules rules;
  if (dwarf_find_rules(&fde, address, &rules) != UNCOIL_OK || !rules_agree(&span->row, &rules))
    return "the full rules";

  struct site site;
  if (site_from_rules(&fde, address, &site) != UNCOIL_OK)
    return "the site";
  if (!usual_decoder_agrees(&fde, address))
    return "the one-pass decoder's site";
  if ((site.shape & (SITE_COMPLEX | SITE_SIGNAL)) != 0)
    return NULL;
  count.compact++;
  if (!site_agrees(&span->row, &site) || site.function_start != span->function_start ||
      -shape_rbp_slot(site.shape) * SLOT_BYTES != site_offsets(&site).value[UNCOIL_RBP])
    return "the site";
  return NULL;
}

static void compare_span(const struct span *span) {
  const bool begins_fde = span->start == span->function_start;
  count.fdes_seen += begins_fde;
  if (count.fdes_seen % every != 0)
    return;
  count.fdes += begins_fde;
  count.rows++;
  for (uint64_t address = span->start; address < span->end; address++) {
    count.addresses++;
    const char *what = compare_at(span, address);
    if (what != NULL && count.differences++ < 10)
      printf("readelf differs at 0x%" PRIx64 " from %s\n", address, what);
  }
}

int main(int argc, char **argv) {
  if (argc < 2 || (argc > 2 && (every = strtoull(argv[2], NULL, 10)) == 0))
    errx(2, "usage: compare FILE [EVERY_NTH_FDE]");
  open_tables(argv[1]);
  read_spans(stdin, compare_span);
  printf("%s: %" PRIu64 " FDEs, %" PRIu64 " rows, %" PRIu64 " addresses, %" PRIu64
         " compact, %" PRIu64 " differences\n",
         basename(argv[1]), count.fdes, count.rows, count.addresses, count.compact,
         count.differences);
  return count.differences != 0 || count.addresses == 0;
}
