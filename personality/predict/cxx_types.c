/* Matching is done by virtual functions of std::type_info (Itanium C++ ABI, 2.9.5), so it is only as
   constant as those are. They must be the runtime's own, on objects that nobody can change. */
#include "personality/predict/predict.h"

enum type_class { TYPE_FOREIGN, TYPE_SIMPLE, TYPE_ONE_BASE, TYPE_MANY_BASES, TYPE_POINTER };

enum {
  /* Words of a type_info. Each of many bases takes two: its type, then its offset and flags. */
  VTABLE_WORD = 0,
  NAME_WORD = 1,
  BASE_WORD = 2,
  BASE_COUNT_WORD = 2, /* In its high half. */
  FIRST_BASE_WORD = 3,
  VIRTUAL_BASE = 1, /* Among those flags. */
  MAX_PENDING_TYPES = 32,
  MAX_CHECKED_TYPES = 1024,
};

/* Keeps the last module, since most reads are from the same one. */
static bool is_constant(struct module *module, uint64_t address, uint64_t size) {
  return module_holds_constant(module, address, size) ||
         (module_find(address, module) && module_holds_constant(module, address, size));
}

/* 0 if it is not constant. */
static uint64_t constant_word(struct module *module, uint64_t object, int64_t index) {
  const uint64_t address = object + (uint64_t)index * sizeof(uint64_t);
  return object != 0 && is_constant(module, address, sizeof(uint64_t)) ? load_word(address) : 0;
}

static bool name_is(struct module *module, uint64_t name, const char *wanted, size_t size) {
  if (!is_constant(module, name, size))
    return false;
  const char *text = pointer_at(name);
  while (size > 0 && text[size - 1] == wanted[size - 1])
    size--;
  return size == 0;
}

/* By the name of the type_info's own dynamic type, which its vtable leads to. */
static enum type_class class_of(struct module *module, uint64_t type) {
#define RUNTIME_CLASS(name, kind)                                                                  \
  { "N10__cxxabiv1" name "E", sizeof "N10__cxxabiv1" name "E", kind }
  static const struct {
    char name[46];
    uint8_t size, kind;
  } classes[] = {
      RUNTIME_CLASS("20__si_class_type_info", TYPE_ONE_BASE),
      RUNTIME_CLASS("17__class_type_info", TYPE_SIMPLE),
      RUNTIME_CLASS("21__vmi_class_type_info", TYPE_MANY_BASES),
      RUNTIME_CLASS("23__fundamental_type_info", TYPE_SIMPLE),
      RUNTIME_CLASS("16__enum_type_info", TYPE_SIMPLE),
      RUNTIME_CLASS("19__pointer_type_info", TYPE_POINTER),
      RUNTIME_CLASS("29__pointer_to_member_type_info", TYPE_POINTER),
  };
  const uint64_t vtable = constant_word(module, type, VTABLE_WORD);
  const uint64_t name = constant_word(module, constant_word(module, vtable, -1), NAME_WORD);
  for (size_t i = 0; name != 0 && i < COUNT_OF(classes); i++)
    if (name_is(module, name, classes[i].name, classes[i].size))
      return classes[i].kind;
  return TYPE_FOREIGN;
}

/* What a pointer or nullptr is caught as depends on its value, and is not within the object. */
static enum type_constancy constancy_of(struct module *module, uint64_t type) {
  if (name_is(module, constant_word(module, type, NAME_WORD), "Dn", sizeof "Dn"))
    return TYPE_VARIES;
  enum type_constancy constancy = TYPE_IS_CONSTANT;
  uint64_t pending[MAX_PENDING_TYPES];
  size_t count = 0;
  pending[count++] = type;
  for (uint32_t checked = 0; count != 0; checked++) {
    type = pending[--count];
    const enum type_class class = class_of(module, type);
    const uint64_t bases = class == TYPE_MANY_BASES
                               ? constant_word(module, type, BASE_COUNT_WORD) >> 32
                               : class == TYPE_ONE_BASE;
    const bool count_is_writable = class == TYPE_MANY_BASES && bases == 0;
    if (class == TYPE_FOREIGN || class == TYPE_POINTER || count_is_writable ||
        checked == MAX_CHECKED_TYPES || bases > MAX_PENDING_TYPES - count)
      return TYPE_VARIES;
    for (int64_t i = 0; i < (int64_t)bases; i++) {
      const int64_t word = class == TYPE_ONE_BASE ? BASE_WORD : FIRST_BASE_WORD + 2 * i;
      pending[count++] = constant_word(module, type, word);
      if (class == TYPE_MANY_BASES && (constant_word(module, type, word + 1) & VIRTUAL_BASE) != 0)
        constancy = TYPE_HAS_VIRTUAL_BASE;
    }
  }
  return constancy;
}

/* Each record has a filter, then the distance to the next. A filter is 0 for a cleanup, negative for
   an exception specification, and otherwise counts backwards from the type table's end. */
bool cxx_clauses_are_plain(const struct module *first, const struct local_lsda *lsda) {
  struct module last = *first, *const module = &last;
  const struct dwarf_section *section = &lsda->section;
  const struct lsda *header = &lsda->header;
  const size_t size = encoded_size(header->type_encoding);
  uint64_t action = header->call_sites + header->call_sites_size + lsda->call_site.action - 1;
  for (uint64_t next = 1, checked = 0; next != 0; checked++) {
    struct reader record = reader_at(section, section_at(section, action));
    const uint64_t filter = read_sleb128(&record);
    action = section_address(section, record.at);
    next = read_sleb128(&record);
    action += next;
    if (record.failed || (int64_t)filter < 0 || checked == MAX_CHECKED_TYPES)
      return false;
    if (filter == 0)
      continue;
    struct reader clause =
        reader_at(section, section_at(section, header->types_end - filter * size));
    uint64_t type =
        read_encoded_address(&clause, header->type_encoding, section, header->function_start);
    if (clause.failed || size == 0)
      return false;
    if (type != 0 && (header->type_encoding & DW_EH_PE_indirect) != 0) {
      if (!module_holds(module, type, sizeof type) &&
          !(module_find(type, module) && module_holds(module, type, sizeof type)))
        return false;
      type = load_word(type);
    }
    if (type != 0 && class_of(module, type) == TYPE_FOREIGN) /* 0 is catch (...). */
      return false;
  }
  return true;
}

enum type_constancy cxx_answer_constancy(const struct site *site, uint64_t address, uint64_t type) {
  struct module module;
  struct local_lsda lsda;
  /* The type comes first, as the quicker to refuse. */
  const enum type_constancy constancy =
      module_find(type, &module) ? constancy_of(&module, type) : TYPE_VARIES;
  if (constancy == TYPE_VARIES || (site->shape & SITE_LONG_TABLE) != 0)
    return constancy;
  const bool are_plain = module_find(address, &module) &&
                         local_find_call_site(&module, site->lsda, site->function_start, address,
                                              &lsda) == UNCOIL_OK &&
                         cxx_clauses_are_plain(&module, &lsda);
  return are_plain ? constancy : TYPE_VARIES;
}
