/* uncoil inspect FILE ADDRESS: the function, unwind row and call-site entry at an address. */
#include <inttypes.h>

#include "personality/lsda/lsda.h"
#include "unwind/core/dwarf/rules.h"
#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/inspect/inspect_command.h"
#include "unwind/tools/cli/platform.h"

static const char *sum_text(struct arena *arena, const char *base, uint64_t offset) {
  const bool is_negative = (int64_t)offset < 0;
  return arena_format(arena, "%s %s %lu", base, is_negative ? "-" : "+",
                      is_negative ? -offset : offset);
}

static const char *expression_text(struct arena *arena, const struct fde *fde, uint64_t address) {
  struct reader rest = reader_at(&fde->section, section_at(&fde->section, address));
  const uint64_t size = read_uleb128(&rest);
  const struct reader code = read_block(&rest, size);
  return arena_format(arena, "expression(%s)",
                      build_id_text(arena, (struct span){code.at, reader_left(&code)}));
}

/* Null if the table is silent. Brackets are a load from memory. */
static const char *rule_text(struct arena *arena, const struct fde *fde, const struct rules *rules,
                             uint32_t number) {
  if ((rules->mentioned & REGISTER_BIT(number)) == 0)
    return NULL;
  const uint64_t operand = rules->operand[number];
  switch ((enum rule_kind)rules->kind[number]) {
  case RULE_UNDEFINED:
    return number == rules->return_column ? "undefined: the stack ends here" : "undefined";
  case RULE_SAME_VALUE:
    return "unchanged";
  case RULE_OFFSET:
    return arena_format(arena, "[%s]", sum_text(arena, "CFA", operand));
  case RULE_VAL_OFFSET:
    return sum_text(arena, "CFA", operand);
  case RULE_REGISTER:
    return register_name(operand);
  case RULE_EXPRESSION:
    return arena_format(arena, "[%s]", expression_text(arena, fde, operand));
  case RULE_VAL_EXPRESSION:
    return expression_text(arena, fde, operand);
  case RULE_NONE:
    break;
  }
  return NULL;
}

static bool print_row(struct arena *arena, const struct fde *fde, uint64_t address) {
  struct rules rules;
  if (dwarf_find_rules(fde, address, &rules) != UNCOIL_OK) {
    complain("the FDE's instructions are malformed");
    return false;
  }
  print_field("row", "CFA = %s",
              !rules.has_cfa ? "undefined"
              : rules.cfa_expression != 0
                  ? expression_text(arena, fde, rules.cfa_expression)
                  : sum_text(arena, register_name(rules.cfa_register), rules.cfa_offset));
  for (uint32_t number = 0; number < UNCOIL_REGISTER_COUNT; number++) {
    const char *rule = rule_text(arena, fde, &rules, number);
    if (rule != NULL)
      print_field("", "%s = %s%s", register_name(number), rule,
                  number == rules.return_column && number != UNCOIL_PC ? ", the return address"
                                                                       : "");
  }
  if (rules.args_size != 0)
    print_field("", "%" PRIu64 " bytes of arguments are pushed", rules.args_size);
  return true;
}

static bool print_call_site(const struct object *object, const struct fde *fde, uint64_t address) {
  print_field("LSDA", "0x%" PRIx64, fde->lsda);
  struct dwarf_section segment;
  struct lsda lsda;
  struct call_site site;
  const uncoil_status status = object_segment_at(object, fde->lsda, &segment) &&
                                       lsda_read_header(&segment, fde->lsda, fde->start, &lsda)
                                   ? lsda_find_call_site(&segment, &lsda, address, &site)
                                   : UNCOIL_BAD_LSDA;
  if (status == UNCOIL_NO_TABLE) {
    print_field("call site", "none: in C++, an exception here terminates the program");
    return true;
  }
  if (status != UNCOIL_OK) {
    complain("the LSDA is malformed, or not in GCC's format");
    return false;
  }
  print_field("call site", "0x%" PRIx64 "..0x%" PRIx64, site.start, site.end);
  if (site.landing_pad == 0)
    print_field("landing pad", "none: an exception passes through");
  else if (site.action == 0)
    print_field("landing pad", "0x%" PRIx64 ", a cleanup", site.landing_pad);
  else
    print_field("landing pad", "0x%" PRIx64 ", action %" PRIu64 ": may catch", site.landing_pad,
                site.action);
  return true;
}

static bool print_tables(struct object *object, uint64_t address) {
  struct fde fde;
  const uncoil_status status = object_find_fde(object, address, &fde);
  if (status != UNCOIL_OK) {
    if (status == UNCOIL_NO_TABLE)
      print_field("FDE", "none: no unwind table covers the address");
    else
      complain("the unwind table is malformed");
    return status == UNCOIL_NO_TABLE;
  }
  print_field("FDE", "0x%" PRIx64 "..0x%" PRIx64 " in %s%s", fde.start, fde.end,
              fde.section.is_debug_frame ? ".debug_frame" : ".eh_frame",
              fde.is_signal_frame ? ", a signal frame" : "");
  if (!print_row(&object->arena, &fde, address))
    return false;
  print_field("personality", "%s",
              fde.personality == 0 ? "none"
                                   : personality_text(object, personality_of(object, &fde)));
  return fde.lsda == 0 || print_call_site(object, &fde, address);
}

bool print_address(struct object *object, uint64_t address, bool is_return_address) {
  const uint64_t place = address - (is_return_address ? 1 : 0);
  Elf64_Phdr segment;
  if (!elf_segment_at(&object->elf, place, &segment)) {
    complain("0x%" PRIx64 " is outside the file. Take the load bias from a process's address.",
             address);
    return false;
  }
  print_field("address", "0x%" PRIx64 "%s", address, is_return_address ? ", after a call" : "");
  const char *section = object_section_name(object, place);
  print_field("section", "%s", section != NULL ? section : "unknown");
  const char *label = (segment.p_flags & PF_X) != 0 ? "function" : "variable";
  struct symbol symbol;
  if (object_find_symbol(object, place, &symbol))
    print_field(label, "%s+0x%" PRIx64, display_name(object, symbol.name), address - symbol.start);
  else
    print_field(label, "unknown");
  return print_tables(object, place);
}
