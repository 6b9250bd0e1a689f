#include "abi-tests/fuzz/oracle/readelf.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 128 };

static struct cie {
  uint64_t offset, return_column;
  struct printed_row row;
} * cies; /* In order of offset. */
static size_t cie_count;

static uint32_t columns[MAX_COLUMNS];
static size_t column_count;

static char *next_word(char *line) {
  return strtok(line, " \n");
}

static const char *const names[UNCOIL_REGISTER_COUNT] = {READELF_NAMES};

const char *register_name(uint32_t number) {
  return names[number];
}

/* UNCOIL_REGISTER_COUNT for one that uncoil does not restore. */
static uint32_t register_named(const char *name, size_t size) {
  uint32_t number = 0;
  while (number < COUNT_OF(names) &&
         (strlen(names[number]) != size || strncmp(names[number], name, size) != 0))
    number++;
  return number;
}

static struct cell parse_cell(const char *word) {
  if (word == NULL)
    errx(2, "a row has too few columns");
  if (strcmp(word, "exp") == 0 || strcmp(word, "vexp") == 0)
    return (struct cell){word[0] == 'v' ? CELL_VAL_EXPRESSION : CELL_EXPRESSION, 0};
  static const char letters[] = {[CELL_NONE] = 'u',
                                 [CELL_SAME_VALUE] = 's',
                                 [CELL_OFFSET] = 'c',
                                 [CELL_VAL_OFFSET] = 'v',
                                 [CELL_REGISTER] = 'r'};
  const char *letter = memchr(letters, word[0], sizeof letters);
  if (letter == NULL)
    errx(2, "unknown rule %s", word);
  if (*letter == 'r')
    next_word(NULL); /* Its name, in brackets. */
  return (struct cell){(enum cell_kind)(letter - letters), (uint64_t)strtoll(word + 1, NULL, 10)};
}

static struct printed_row parse_row(char *line) {
  next_word(line);
  const char *cfa = next_word(NULL);
  const size_t name_size = strcspn(cfa, "+-");
  struct printed_row row = {.cfa.kind = CELL_EXPRESSION};
  if (strcmp(cfa, "exp") != 0) {
    row.cfa = (struct cell){CELL_REGISTER, register_named(cfa, name_size)};
    row.cfa_offset = (uint64_t)strtoll(cfa + name_size, NULL, 10);
  }
  for (size_t i = 0; i < column_count; i++) {
    const struct cell cell = parse_cell(next_word(NULL));
    if (columns[i] < UNCOIL_REGISTER_COUNT)
      row.cells[columns[i]] = cell;
  }
  return row;
}

static void parse_columns(char *line, uint64_t return_column) {
  next_word(strstr(line, "CFA"));
  column_count = 0;
  for (const char *name; column_count < MAX_COLUMNS && (name = next_word(NULL)) != NULL;)
    columns[column_count++] = strcmp(name, "ra") == 0 ? (uint32_t)register_of_column(return_column)
                                                      : register_named(name, strlen(name));
}

static uint64_t hexadecimal_after(const char *line, const char *label) {
  return strtoull(strstr(line, label) + strlen(label), NULL, 16);
}

static void begin_cie(const char *line) {
  const char *column = strstr(line, "ra=");
  if (column == NULL || (cies = reallocarray(cies, cie_count + 1, sizeof *cies)) == NULL)
    errx(2, "cannot keep the CIE %s", line);
  cies[cie_count++] = (struct cie){.offset = strtoull(line, NULL, 16),
                                   .return_column = strtoull(column + strlen("ra="), NULL, 10)};
}

static int compare_offsets(const void *key, const void *element) {
  const uint64_t wanted = *(const uint64_t *)key, offset = ((const struct cie *)element)->offset;
  return (wanted > offset) - (wanted < offset);
}

/* An FDE with no instructions has no rows printed, and its CIE's holds throughout. */
static struct span begin_fde(const char *line) {
  const uint64_t offset = hexadecimal_after(line, "cie=");
  const struct cie *cie =
      cies == NULL ? NULL : bsearch(&offset, cies, cie_count, sizeof *cies, compare_offsets);
  if (cie == NULL)
    errx(2, "no CIE for %s", line);
  const uint64_t start = hexadecimal_after(line, "pc=");
  return (struct span){.fde_offset = strtoull(line, NULL, 16),
                       .function_start = start,
                       .function_end = hexadecimal_after(line, ".."),
                       .return_column = cie->return_column,
                       .start = start,
                       .row = cie->row};
}

static void end_span(struct span *span, uint64_t end, void (*visit)(const struct span *)) {
  span->end = end < span->function_end ? end : span->function_end;
  if (span->start < span->end)
    visit(span);
  span->start = span->end;
}

void read_spans(FILE *input, void (*visit)(const struct span *)) {
  struct span span = {0};
  bool in_eh_frame = false, in_cie = false;
  for (char line[4096]; fgets(line, sizeof line, input) != NULL;) {
    if (strstr(line, "Contents of") == line)
      in_eh_frame = strstr(line, " .eh_frame ") != NULL;
    if (!in_eh_frame || line[0] == 'C' || line[0] == '\n' || strstr(line, "ZERO") != NULL) {
      end_span(&span, UINT64_MAX, visit);
    } else if (strstr(line, " CIE") != NULL) {
      begin_cie(line);
      in_cie = true;
    } else if (strstr(line, " FDE ") != NULL) {
      span = begin_fde(line);
      in_cie = false;
    } else if (strstr(line, " LOC ") != NULL) {
      parse_columns(line, in_cie ? cies[cie_count - 1].return_column : span.return_column);
    } else if (in_cie) {
      cies[cie_count - 1].row = parse_row(line);
    } else {
      end_span(&span, strtoull(line, NULL, 16), visit);
      span.row = parse_row(line);
    }
  }
  end_span(&span, UINT64_MAX, visit);
}
