#include "abi-tests/fuzz/oracle/readelf.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CIES = 4096, MAX_COLUMNS = 128 };

static struct cie {
  uint64_t offset;
  struct printed_row row;
} cies[MAX_CIES];
static size_t cie_count;

static uint32_t columns[MAX_COLUMNS];
static size_t column_count;

static char *next_word(char *line) {
  return strtok(line, " \n");
}

/* UNCOIL_REGISTER_COUNT for a vector register. */
static uint32_t register_named(const char *name, size_t size) {
  static const char *const names[] = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8",
                                      "r9",  "r10", "r11", "r12", "r13", "r14", "r15", "ra"};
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
    return (struct cell){word[0] == 'v' ? RULE_VAL_EXPRESSION : RULE_EXPRESSION, 0};
  static const char letters[] = {[RULE_NONE] = 'u',
                                 [RULE_SAME_VALUE] = 's',
                                 [RULE_OFFSET] = 'c',
                                 [RULE_VAL_OFFSET] = 'v',
                                 [RULE_REGISTER] = 'r'};
  const char *letter = memchr(letters, word[0], sizeof letters);
  if (letter == NULL)
    errx(2, "unknown rule %s", word);
  if (*letter == 'r')
    next_word(NULL); /* Its name, in brackets. */
  return (struct cell){(enum rule_kind)(letter - letters), (uint64_t)strtoll(word + 1, NULL, 10)};
}

static struct printed_row parse_row(char *line) {
  next_word(line);
  const char *cfa = next_word(NULL);
  const size_t name_size = strcspn(cfa, "+-");
  struct printed_row row = {.cfa.kind = RULE_EXPRESSION};
  if (strcmp(cfa, "exp") != 0) {
    row.cfa = (struct cell){RULE_REGISTER, register_named(cfa, name_size)};
    row.cfa_offset = (uint64_t)strtoll(cfa + name_size, NULL, 10);
  }
  for (size_t i = 0; i < column_count; i++) {
    const struct cell cell = parse_cell(next_word(NULL));
    if (columns[i] < UNCOIL_REGISTER_COUNT)
      row.cells[columns[i]] = cell;
  }
  return row;
}

static void parse_columns(char *line) {
  next_word(strstr(line, "CFA"));
  column_count = 0;
  for (const char *name; column_count < MAX_COLUMNS && (name = next_word(NULL)) != NULL;)
    columns[column_count++] = register_named(name, strlen(name));
}

static uint64_t hexadecimal_after(const char *line, const char *label) {
  return strtoull(strstr(line, label) + strlen(label), NULL, 16);
}

/* An FDE with no instructions has no rows printed, and its CIE's holds throughout. */
static struct span begin_fde(const char *line) {
  const uint64_t start = hexadecimal_after(line, "pc=");
  for (const struct cie *cie = cies; cie < cies + cie_count; cie++)
    if (cie->offset == hexadecimal_after(line, "cie="))
      return (struct span){
          strtoull(line, NULL, 16), start, hexadecimal_after(line, ".."), start, start, cie->row};
  errx(2, "no CIE for %s", line);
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
      if (cie_count == MAX_CIES)
        errx(2, "too many CIEs");
      cies[cie_count++].offset = strtoull(line, NULL, 16);
      in_cie = true;
    } else if (strstr(line, " FDE ") != NULL) {
      span = begin_fde(line);
      in_cie = false;
    } else if (strstr(line, " LOC ") != NULL) {
      parse_columns(line);
    } else if (in_cie) {
      cies[cie_count - 1].row = parse_row(line);
    } else {
      end_span(&span, strtoull(line, NULL, 16), visit);
      span.row = parse_row(line);
    }
  }
  end_span(&span, UINT64_MAX, visit);
}
