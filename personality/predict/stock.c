#include "personality/predict/predict.h"

#include "unwind/core/base/settings.h"
#include "unwind/core/base/text.h"
#include "unwind/core/modules/uncoil_note.h"
#include "unwind/core/site/lookup.h"
#include "unwind/libc/start_up_list.h"

#define CXX_PERSONALITY "__gxx_personality_v0"

/* Personalities that have been judged: 0, or an address, its module's load number and the kind.
   Each word is true on its own, so a lost race costs only a second proof. */
enum { KIND_BITS = 2, LOAD_BITS = 14, LOAD_MASK = (1 << LOAD_BITS) - 1, JUDGED_BITS = 4 };
static START_UP_DATA _Atomic uint64_t judged[1 << JUDGED_BITS];

static const Elf64_Sym *symbol_at(const struct module *module, const char *name, uint64_t address) {
  const Elf64_Sym *symbol = dynamic_symbol(dynamic_of(module), name);
  return symbol != NULL && module->bias + symbol->st_value == address ? symbol : NULL;
}

/* In a program that is not position-independent, a function's address is that of its PLT stub. */
static bool is_stub_for(const struct module *module, const char *name, uint64_t address) {
  const Elf64_Sym *symbol = symbol_at(module, name, address);
  return symbol != NULL && symbol->st_shndx == SHN_UNDEF;
}

static bool is_runtime_library(const struct module *module) {
  const char *soname = dynamic_soname(dynamic_of(module));
  return text_names_file("libstdc++.so", soname) || text_names_file("libc++abi.so", soname);
}

/* A stub, or a function that is written in C or assembly, has none. */
static bool has_landing_pads(uint64_t function) {
  struct fde fde;
  return lookup_fde(function, &fde) == UNCOIL_OK && fde.lsda != 0;
}

/* A program's own function of that name would keep the runtime's object file out of the link, and
   with it the sibling that the same file defines, which catches what its handler throws. */
static bool is_statically_linked_runtime(const struct module *module, uint64_t function) {
  const struct anchor *anchor = module_anchor(module);
  return anchor != NULL && anchor->cxx_personality == function &&
         anchor->cxx_personality_wrapper == 0 &&
         module_has_code_at(module, anchor->cxx_personality_sibling) &&
         has_landing_pads(anchor->cxx_personality_sibling);
}

/* The standard library's has a pad, to abort if it should panic. */
static bool is_rusts(const struct module *module, uint64_t function) {
  return !module_note(module, NOTE_NAME, NOTE_ANCHOR_WITH_RUST).failed &&
         module_anchor(module)->rust_personality == function && has_landing_pads(function);
}

static enum personality_kind prove(struct module *module, uint64_t function) {
  if (is_stub_for(module, "__gcc_personality_v0", function))
    function = start_up_definition("__gcc_personality_v0");
  else if (is_stub_for(module, CXX_PERSONALITY, function))
    function = start_up_definition(CXX_PERSONALITY);
  if (function == hook_c_personality())
    return PERSONALITY_STOCK_C;
  if (module_segment(module, function) == NULL && !module_find(function, module))
    return PERSONALITY_UNKNOWN;
  if (is_runtime_library(module) ? symbol_at(module, CXX_PERSONALITY, function) != NULL
                                 : is_statically_linked_runtime(module, function))
    return PERSONALITY_STOCK_CXX;
  return is_rusts(module, function) ? PERSONALITY_STOCK_RUST : PERSONALITY_UNKNOWN;
}

static NOINLINE enum personality_kind judge(uint64_t function, _Atomic uint64_t *place) {
  struct module module;
  struct found_code code;
  const bool in_module = module_find(function, &module);
  if (!in_module || !module_has_code_at(&module, function)) {
    const bool may_be_generated =
        registry_find(function, &code) || (!in_module && system_page_is_readable(function));
    return may_be_generated ? PERSONALITY_UNKNOWN : PERSONALITY_NOT_CODE;
  }
  /* All ones stands for LOAD_PERMANENT. */
  const uint64_t load = module.load;
  const enum personality_kind kind = prove(&module, function);
  const bool fits = (load == LOAD_PERMANENT || (load != LOAD_UNKNOWN && load < LOAD_MASK)) &&
                    function >> (64 - LOAD_BITS - KIND_BITS) == 0;
  if (fits && !setting_is_on(SETTING_CACHE_OFF))
    atomic_store_explicit(place, (function << LOAD_BITS | (load & LOAD_MASK)) << KIND_BITS | kind,
                          memory_order_relaxed);
  return kind;
}

enum personality_kind personality_kind_of(uint64_t function) {
  _Atomic uint64_t *place = &judged[mix_hash(0, function) % COUNT_OF(judged)];
  const uint64_t word = atomic_load_explicit(place, memory_order_relaxed);
  const uint64_t load = word >> KIND_BITS & LOAD_MASK;
  if (word >> (LOAD_BITS + KIND_BITS) == function &&
      (load == LOAD_MASK || load == module_load_number(function)))
    return (enum personality_kind)(word % (1 << KIND_BITS));
  return judge(function, place);
}
