/* The small parsers, each over the whole input: an LSDA, ELF notes, the value of UNCOIL_CFA, text
   for a terminal, and the machine code of PLT stubs and signal trampolines. */
#include <stdlib.h>

#include "abi-tests/fuzz/target.h"
#include "compat/cfa/cfa_list.h"
#include "personality/lsda/lsda.h"
#include "unwind/core/base/escape.h"
#include "unwind/core/base/spelling.h"
#include "unwind/core/modules/elf_note.h"
#include "unwind/core/step/program.h"

/* The usual table, read with no quick way past an entry or through a number. */
static uncoil_status find_plainly(const struct dwarf_section *section, const struct lsda *lsda,
                                  uint64_t address, struct call_site *site) {
  struct reader rest = reader_at(section, section_at(section, lsda->call_sites));
  struct reader table = read_block(&rest, lsda->call_sites_size);
  while (reader_left(&table) != 0) {
    site->start = lsda->function_start + read_any_leb128(&table, false);
    site->end = site->start + read_any_leb128(&table, false);
    const uint64_t pad = read_any_leb128(&table, false);
    site->landing_pad = pad == 0 ? 0 : lsda->landing_pad_base + pad;
    site->action = read_any_leb128(&table, false);
    if (table.failed || address < site->start)
      break;
    if (address < site->end)
      return UNCOIL_OK;
  }
  return table.failed && lsda->call_sites_size != 0 ? UNCOIL_BAD_LSDA : UNCOIL_NO_TABLE;
}

static void read_as_lsda(const struct dwarf_section *section) {
  const uint64_t function = 0x1000;
  struct lsda lsda;
  if (!lsda_read_header(section, INPUT_ADDRESS, function, &lsda))
    return;
  assert(lsda.call_sites > INPUT_ADDRESS);
  assert(lsda.call_sites <= section_address(section, section->end));
  for (uint64_t offset = 0; offset < UINT32_MAX; offset = offset * 3 + 1) {
    struct call_site site;
    const uncoil_status status = lsda_find_call_site(section, &lsda, function + offset, &site);
    assert(status == UNCOIL_OK || status == UNCOIL_NO_TABLE || status == UNCOIL_BAD_LSDA);
    assert(status != UNCOIL_OK ||
           (site.start <= function + offset && function + offset < site.end));
    struct call_site plain;
    if (lsda.call_site_encoding == DW_EH_PE_uleb128) {
      assert(status == find_plainly(section, &lsda, function + offset, &plain));
      assert(status != UNCOIL_OK || memcmp(&site, &plain, sizeof site) == 0);
    }
  }
}

static void read_as_notes(const struct dwarf_section *section) {
  const struct reader note = read_note(reader_at(section, section->begin), "GNU", 3);
  if (note.failed)
    return;
  assert(lies_within(note, section));
  assert((note.at - section->begin) % 4 == 0);
}

static void read_as_cfa_list(const uint8_t *data, size_t size) {
  char *value = strndup((const char *)data, size);
  struct cfa_list list;
  if (cfa_list_parse(value, &list) != NULL) {
    assert(list.file_count == 0 && list.process == UNCOIL_CFA_DEFAULT);
  } else {
    assert(phrase_of(value).size <= CFA_LIST_MAX_BYTES && list.file_count <= CFA_LIST_MAX_FILES);
  }
  for (size_t i = 0; i < list.file_count; i++) {
    const uncoil_cfa_convention found = cfa_list_find(&list, list.files[i].name);
    assert(strstr(value, list.files[i].name) != NULL && found != UNCOIL_CFA_DEFAULT);
    assert(i + 1 < list.file_count || found == list.files[i].convention);
  }
  cfa_list_find(&list, "/lib/libfoo.so.1");
  free(value);
}

/* Escaped text is all printable, so escaping it again changes nothing, and so is what fills a
   short buffer. */
static void read_as_text(const uint8_t *data, size_t size) {
  const int length = size < 200 ? (int)size : 200;
  char text[201] = {0}, once[801], twice[801], cut[16];
  if (length != 0)
    memcpy(text, data, (size_t)length);
  const size_t needed = append_escaped(once, sizeof once, 0, text);
  assert(needed == strlen(once) && needed >= strnlen((const char *)data, (size_t)length));
  assert(append_escaped(twice, sizeof twice, 0, once) == needed && strcmp(once, twice) == 0);
  for (const char *at = once; *at != '\0'; at++)
    assert((uint8_t)*at >= ' ' && *at != 0x7f && (at[0] != '\xc2' || (uint8_t)at[1] >= 0xa0));
  assert(append_escaped(cut, sizeof cut, 0, once) == needed);
  assert(strlen(cut) == (needed < sizeof cut ? needed : sizeof cut - 1));
  assert(append_escaped(NULL, 0, 0, cut) == strlen(cut));
}

static bool read_code(void *section, uint64_t address, void *out, size_t size) {
  struct reader reader = reader_at(section, section_at(section, address));
  if (reader.failed)
    return read_mock(NULL, address, out, size);
  const struct reader bytes = read_block(&reader, size);
  memcpy(out, bytes.at, reader_left(&bytes));
  return !bytes.failed;
}

/* All but the input is a function that has just been called. */
static uncoil_status find_callee(struct program *program, const uncoil_registers *frame,
                                 struct fde *fde) {
  const uint64_t address = lookup_address(frame);
  static const uint8_t entry[] = {0x0c, UNCOIL_RSP, 8, 0x80 | UNCOIL_RIP, 1};
  *fde = (struct fde){.section = section_of(entry, sizeof entry),
                      .initial_instructions = {entry, entry + sizeof entry, false},
                      .start = address,
                      .end = address + 1,
                      .code_alignment = 1,
                      .data_alignment = (uint64_t)-8,
                      .return_column = UNCOIL_RIP};
  return section_at(program->code.data, address) == NULL ? UNCOIL_OK : UNCOIL_NO_TABLE;
}

static void read_as_stubs(struct dwarf_section *section) {
  const uint64_t sp = 0x7f5000;
  struct program program = {{read_code, section}, find_callee, NULL};
  for (uint64_t ip = INPUT_ADDRESS; ip < INPUT_ADDRESS + 32 && section_at(section, ip); ip++) {
    const uncoil_registers frame = {
        .value = {[UNCOIL_RSP] = sp, [UNCOIL_RIP] = ip}, .known = ALL_REGISTERS, .interrupted = 1};
    struct caller caller;
    if (caller_of_stub(&program, &frame, &program.code, &caller) == UNCOIL_OK &&
        caller.found_by != UNCOIL_FOUND_BY_SIGNAL_CONTEXT)
      assert(caller.cfa == sp + 8);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct dwarf_section section = section_of(data, size);
  read_as_lsda(&section);
  read_as_notes(&section);
  read_as_cfa_list(data, size);
  read_as_text(data, size);
  read_as_stubs(&section);
  return 0;
}
