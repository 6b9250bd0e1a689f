#include "unwind/throws/callee.h"

#include "unwind/core/base/text.h"
#include "unwind/core/modules/dynamic.h"
#include "unwind/core/site/lookup.h"
#include "unwind/include/unwind.h"

enum { CALL = 0xe8, INDIRECT = 0xff, HINT = MAP_0F + 0x1e, MOVE_CONSTANT = 0xb8 };
enum {
  PUSH_OR_POP = 0x50,
  ARITHMETIC = 0x83,
  MOVE = 0x89,
  LOAD = 0x8b,
  LOAD_ADDRESS = 0x8d,
  MAX_PROLOGUE = 4
};

static const struct {
  char name[24];
  enum callee callee;
} known[] = {
    {"__cxa_begin_catch", CALLEE_BEGINS_CATCH},
    {"_Unwind_Resume", CALLEE_RESUMES},
    {"_ZSt9terminatev", CALLEE_TERMINATES},
    {"__cxa_call_terminate", CALLEE_TERMINATES},
    {"__clang_call_terminate", CALLEE_TERMINATES},
    {"abort", CALLEE_ABORTS},
    {"__assert_fail", CALLEE_ABORTS},
    {"__stack_chk_fail", CALLEE_ABORTS},
};

struct reader code_at(const struct module *module, uint64_t address) {
  const struct dwarf_section segment = module_bytes(module, address);
  return reader_at(&segment,
                   module_has_code_at(module, address) ? section_at(&segment, address) : NULL);
}

static uint64_t dynamic_number(struct dynamic dynamic, int64_t tag) {
  for (const Elf64_Dyn *entry = dynamic.entries; entry != NULL && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  return 0;
}

/* The index of the symbol that fills a slot, or 0. */
static uint64_t symbol_for(struct dynamic dynamic, int64_t table_tag, int64_t size_tag,
                           uint64_t first, uint64_t slot) {
  const Elf64_Rela *table = dynamic_pointer(dynamic, table_tag);
  const uint64_t count = table != NULL ? dynamic_number(dynamic, size_tag) / sizeof *table : 0;
  for (uint64_t i = first; i < count; i++)
    if (table[i].r_offset + dynamic.bias == slot)
      return ELF64_R_SYM(table[i].r_info);
  return 0;
}

/* By its relocation, since std::terminate's slot has not been bound before its first call. */
static enum callee imported_through(const struct module *module, uint64_t slot) {
  const struct dynamic dynamic = dynamic_of(module);
  uint64_t index = symbol_for(dynamic, DT_JMPREL, DT_PLTRELSZ, 0, slot);
  if (index == 0)
    index = symbol_for(dynamic, DT_RELA, DT_RELASZ, dynamic_number(dynamic, DT_RELACOUNT), slot);
  const Elf64_Sym *symbols = dynamic_pointer(dynamic, DT_SYMTAB);
  const char *names = dynamic_pointer(dynamic, DT_STRTAB);
  if (index == 0 || symbols == NULL || names == NULL)
    return CALLEE_UNNAMED;
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (text_equal(names + symbols[index].st_name, known[i].name))
      return known[i].callee;
  return CALLEE_ORDINARY;
}

static bool goes_through_slot(const struct instruction *instruction) {
  return instruction->opcode == INDIRECT && instruction->is_memory && instruction->rm == BASE_RIP;
}

static enum callee function_at(const struct module *module, uint64_t address) {
  /* A linker's stub may begin with endbr64, and mold's loads a number. */
  struct reader code = code_at(module, address);
  struct instruction step;
  for (int i = 0; i < MAX_PROLOGUE && instruction_read(&code, &step); i++) {
    if (goes_through_slot(&step) && step.reg == INDIRECT_JUMP)
      return imported_through(module, address_of(code.at) + (uint64_t)step.displacement);
    if (step.opcode != HINT && (step.opcode & ~7U) != MOVE_CONSTANT)
      break;
  }
  if (address == (uintptr_t)_Unwind_Resume)
    return CALLEE_RESUMES;
  for (size_t i = 0; i < COUNT_OF(known); i++) {
    const Elf64_Sym *symbol = dynamic_symbol(dynamic_of(module), known[i].name);
    if (symbol != NULL && symbol->st_value + module->bias == address)
      return known[i].callee;
  }
  return CALLEE_UNNAMED;
}

static enum callee named_callee(const struct module *module, const struct instruction *call,
                                uint64_t next) {
  if (call->opcode == CALL)
    return function_at(module, next + (uint64_t)call->immediate);
  return goes_through_slot(call) ? imported_through(module, next + (uint64_t)call->displacement)
                                 : CALLEE_UNNAMED;
}

static bool is_prologue(const struct instruction *step) {
  return step->opcode == HINT || (step->opcode & ~15U) == PUSH_OR_POP || step->opcode == MOVE ||
         (step->opcode == ARITHMETIC && !step->is_memory && step->rm == CPU_RSP);
}

/* Clang puts a hidden __clang_call_terminate in each module: a prologue and two calls. Where the
   runtime is linked in too, neither has a name. */
static bool is_clang_terminate(const struct module *module, uint64_t address) {
  struct reader code = code_at(module, address);
  struct instruction step;
  for (int i = 0; i < MAX_PROLOGUE && instruction_read(&code, &step); i++)
    if (!is_prologue(&step))
      break;
  static const enum callee expected[] = {CALLEE_BEGINS_CATCH, CALLEE_TERMINATES};
  for (size_t i = 0; i < COUNT_OF(expected); i++) {
    const enum callee callee = named_callee(module, &step, address_of(code.at));
    if (code.failed || (callee != expected[i] && (callee != CALLEE_UNNAMED || step.opcode != CALL)))
      return false;
    instruction_read(&code, &step);
  }
  return true;
}

/* A std::terminate that the module has linked in fetches the handler, and ends with a call. */
static NOINLINE bool is_private_terminate(const struct module *module, uint64_t address) {
  struct reader code = code_at(module, address);
  struct instruction step;
  for (int i = 0; i < 2 * MAX_PROLOGUE && instruction_read(&code, &step); i++) {
    const uint64_t next = address_of(code.at);
    if (step.opcode != CALL) {
      if (!is_prologue(&step) && step.opcode != LOAD && step.opcode != LOAD_ADDRESS)
        break;
      continue;
    }
    struct lookup lookup;
    if (named_callee(module, &step, next) != CALLEE_UNNAMED)
      break;
    if (lookup_code(address, &lookup) == UNCOIL_OK && lookup.provider == NULL &&
        lookup.fde.end == next)
      return true;
  }
  return false;
}

enum callee callee_of(const struct module *module, const struct instruction *call, uint64_t next,
                      bool is_given_exception) {
  const enum callee callee = named_callee(module, call, next);
  if (callee != CALLEE_UNNAMED || call->opcode != CALL)
    return callee;
  const uint64_t target = next + (uint64_t)call->immediate;
  return (is_given_exception && is_clang_terminate(module, target)) ||
                 is_private_terminate(module, target)
             ? CALLEE_TERMINATES
             : CALLEE_UNNAMED;
}
