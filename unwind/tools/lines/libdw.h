/* The part of libdw.so.1's ABI that we call, so that the build needs none of its headers. */
#pragma once

#include <stddef.h>

#include "unwind/core/base/compiler.h"

/* DWARF 5, sections 7.5.1, 7.5.3, 7.5.4 and 7.12. */
enum {
  DW_UT_skeleton = 0x04,
  DW_TAG_class_type = 0x02,
  DW_TAG_lexical_block = 0x0b,
  DW_TAG_structure_type = 0x13,
  DW_TAG_union_type = 0x17,
  DW_TAG_inlined_subroutine = 0x1d,
  DW_TAG_module = 0x1e,
  DW_TAG_catch_block = 0x25,
  DW_TAG_subprogram = 0x2e,
  DW_TAG_try_block = 0x32,
  DW_TAG_namespace = 0x39,
  DW_AT_name = 0x03,
  DW_AT_comp_dir = 0x1b,
  DW_AT_abstract_origin = 0x31,
  DW_AT_specification = 0x47,
  DW_AT_call_column = 0x57,
  DW_AT_call_file = 0x58,
  DW_AT_call_line = 0x59,
  DW_AT_linkage_name = 0x6e,
  DW_AT_MIPS_linkage_name = 0x2007,
};

struct libdw_session;
struct libdw_elf;
struct libdw_unit;
struct libdw_lines;
struct libdw_line;
struct libdw_files;

/* A debugging information entry. */
struct die {
  void *bytes;
  struct libdw_unit *unit;
  void *private_words[2];
};

struct die_attribute {
  uint32_t name, form;
  uint8_t *value;
  struct libdw_unit *unit;
};

enum { LIBDW_READ = 0, LIBELF_READ_ALL_NOW = 7 };

#define LIBDW_FUNCTIONS(X)                                                                         \
  X(struct libdw_session *, dwarf_begin, int, int)                                                 \
  X(int, dwarf_end, struct libdw_session *)                                                        \
  X(void, dwarf_setalt, struct libdw_session *, struct libdw_session *)                            \
  X(struct libdw_elf *, dwarf_getelf, struct libdw_session *)                                      \
  X(int, elf_cntl, struct libdw_elf *, int)                                                        \
  X(const char *, dwarf_errmsg, int)                                                               \
  X(int, dwarf_get_units, struct libdw_session *, struct libdw_unit *, struct libdw_unit **,       \
    uint16_t *, uint8_t *, struct die *, struct die *)                                             \
  X(int, dwarf_cu_info, struct libdw_unit *, uint16_t *, uint8_t *, struct die *, struct die *,    \
    uint64_t *, uint8_t *, uint8_t *)                                                              \
  X(ptrdiff_t, dwarf_ranges, struct die *, ptrdiff_t, uint64_t *, uint64_t *, uint64_t *)          \
  X(int, dwarf_haspc, struct die *, uint64_t)                                                      \
  X(int, dwarf_tag, struct die *)                                                                  \
  X(int, dwarf_child, struct die *, struct die *)                                                  \
  X(int, dwarf_siblingof, struct die *, struct die *)                                              \
  X(int, dwarf_getscopes_die, struct die *, struct die **)                                         \
  X(struct die_attribute *, dwarf_attr, struct die *, unsigned, struct die_attribute *)            \
  X(struct die_attribute *, dwarf_attr_integrate, struct die *, unsigned, struct die_attribute *)  \
  X(const char *, dwarf_formstring, struct die_attribute *)                                        \
  X(int, dwarf_formudata, struct die_attribute *, uint64_t *)                                      \
  X(struct die *, dwarf_formref_die, struct die_attribute *, struct die *)                         \
  X(int, dwarf_getsrcfiles, struct die *, struct libdw_files **, size_t *)                         \
  X(const char *, dwarf_filesrc, struct libdw_files *, size_t, uint64_t *, uint64_t *)             \
  X(int, dwarf_getsrclines, struct die *, struct libdw_lines **, size_t *)                         \
  X(struct libdw_line *, dwarf_onesrcline, struct libdw_lines *, size_t)                           \
  X(int, dwarf_lineaddr, struct libdw_line *, uint64_t *)                                          \
  X(int, dwarf_lineno, struct libdw_line *, int *)                                                 \
  X(int, dwarf_linecol, struct libdw_line *, int *)                                                \
  X(int, dwarf_linebeginstatement, struct libdw_line *, bool *)                                    \
  X(int, dwarf_lineendsequence, struct libdw_line *, bool *)                                       \
  X(const char *, dwarf_linesrc, struct libdw_line *, uint64_t *, uint64_t *)

#define LIBDW_MEMBER(result, name, ...) result (*(name))(__VA_ARGS__);
extern struct libdw_functions { LIBDW_FUNCTIONS(LIBDW_MEMBER) } libdw;

/* Fills in `libdw`. Returns null, or a sentence that names the missing package. */
const char *libdw_load(void);
