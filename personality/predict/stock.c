#include "personality/predict/stock.h"

#include "personality/c/c_personality.h"
#include "unwind/core/base/system.h"
#include "unwind/core/base/text.h"
#include "unwind/core/modules/permanent.h"
#include "unwind/core/modules/uncoil_note.h"
#include "unwind/core/registry/registry.h"

#define CXX_PERSONALITY "__gxx_personality_v0"

/* Verdicts on functions in permanent modules: 0, or an address above a two-bit kind. Each word is
   true on its own, so a lost race costs only a second proof. */
static _Atomic uint64_t verdicts[8];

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

/* A program's own function of that name would keep the runtime's object file out of the link, and
   with it the sibling that the same file defines. */
static bool is_statically_linked_runtime(const struct module *module, uint64_t function) {
  const struct anchor *anchor = module_anchor(module);
  return anchor != NULL && anchor->cxx_personality == function &&
         anchor->cxx_personality_wrapper == 0 &&
         module_has_code_at(module, anchor->cxx_personality_sibling) &&
         !is_stub_for(module, "__cxa_call_unexpected", anchor->cxx_personality_sibling);
}

static enum personality_kind prove(struct module *module, uint64_t function) {
  if (is_stub_for(module, "__gcc_personality_v0", function))
    function = permanent_definition("__gcc_personality_v0");
  else if (is_stub_for(module, CXX_PERSONALITY, function))
    function = permanent_definition(CXX_PERSONALITY);
  if (function == c_personality_address())
    return PERSONALITY_STOCK_C;
  if (module_segment(module, function) == NULL && !module_find(function, module))
    return PERSONALITY_UNKNOWN;
  if (is_runtime_library(module) ? symbol_at(module, CXX_PERSONALITY, function) != NULL
                                 : is_statically_linked_runtime(module, function))
    return PERSONALITY_STOCK_CXX;
  return PERSONALITY_UNKNOWN;
}

static NOINLINE enum personality_kind judge(uint64_t function, _Atomic uint64_t *verdict) {
  struct module module;
  struct found_code code;
  const bool in_module = module_find(function, &module);
  if (!in_module || !module_has_code_at(&module, function)) {
    const bool may_be_generated =
        registry_find(function, &code) || (!in_module && system_page_is_readable(function));
    return may_be_generated ? PERSONALITY_UNKNOWN : PERSONALITY_NOT_CODE;
  }
  const bool is_permanent = module_is_permanent(&module);
  const enum personality_kind kind = prove(&module, function);
  if (is_permanent && verdict != NULL)
    atomic_store_explicit(verdict, function << 2 | kind, memory_order_relaxed);
  return kind;
}

enum personality_kind personality_kind_of(uint64_t function) {
  for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
    const uint64_t verdict = atomic_load_explicit(&verdicts[i], memory_order_relaxed);
    if (verdict == 0)
      return judge(function, &verdicts[i]);
    if (verdict >> 2 == function)
      return (enum personality_kind)(verdict & 3);
  }
  return judge(function, NULL);
}
