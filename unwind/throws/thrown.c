#include "unwind/throws/thrown.h"

#include "unwind/core/base/text.h"
#include "unwind/libc/libc.h"

/* Words of a std::type_info, and of its virtual table (Itanium C++ ABI, 2.9). */
enum {
  NAME_WORD = 1,
  BASE_WORD = 2,
  FIRST_OF_BASES_WORD = 3,
  OWN_TYPE_WORD = -1,
  LONGEST_NAME = 1 << 16
};

/* 0 if it cannot be read. `page` is the last that could be, since most reads are near the last. */
static uint64_t word_at(uint64_t *page, uint64_t base, int64_t index) {
  uint64_t word;
  const uint64_t address = base + (uint64_t)index * sizeof word;
  return base >= PAGE_BYTES && base % sizeof word == 0 &&
                 local_read(page, address, &word, sizeof word)
             ? word
             : 0;
}

static const char *name_of(uint64_t *page, uint64_t type) {
  const uint64_t name = word_at(page, type, NAME_WORD);
  char letter = 1;
  for (uint64_t at = name; letter != '\0'; at++)
    if (name < PAGE_BYTES || at - name == LONGEST_NAME || !local_read(page, at, &letter, 1))
      return NULL;
  return pointer_at(name);
}

/* By its own dynamic type, which is one of the ABI's classes or is derived from one. */
static bool is_type_info(uint64_t *page, uint64_t type) {
  uint64_t class = word_at(page, word_at(page, type, 0), OWN_TYPE_WORD);
  for (int depth = 0; depth < 4; depth++) {
    const char *name = name_of(page, class);
    if (name == NULL)
      break;
    if (text_after(name, "N10__cxxabiv1") != NULL || text_equal(name, "St9type_info"))
      return true;
    const uint64_t base = word_at(page, class, BASE_WORD);
    class = name_of(page, base) != NULL ? base : word_at(page, class, FIRST_OF_BASES_WORD);
  }
  return false;
}

/* Types that were proved and cannot be unloaded. Relaxed: each word is true by itself. */
static _Atomic uint64_t proved_types[256];

static const char *proved_name(uint64_t type) {
  _Atomic uint64_t *proved = &proved_types[mix_hash(0, type) % COUNT_OF(proved_types)];
  if (type != 0 && LOAD_RELAXED(*proved) == type)
    return pointer_at(load_word(type + NAME_WORD * sizeof(uint64_t)));
  uint64_t page = 0;
  const char *name = is_type_info(&page, type) ? name_of(&page, type) : NULL;
  if (name != NULL && was_loaded_with_program(type) && was_loaded_with_program(address_of(name)))
    STORE_RELAXED(*proved, type);
  return name;
}

bool thrown_find(const struct exception *exception, struct thrown *thrown) {
  /* Counted in words from the exception. libc++abi 9 and older libcxxrt pad the end of the header. */
  static const struct {
    int8_t object, padding;
  } layouts[] = {{-10, 0} /* libstdc++ */, {-11, 0} /* libc++abi, libcxxrt */, {-12, 1}};
  enum { TYPE_WORD = -10 };
  if (!has_cxx_class(exception))
    return false;
  const uint64_t address = address_of(exception);
  const bool is_dependent = (exception->class & CXX_CLASS_DEPENDENT) != 0;
  for (size_t i = is_dependent && cxx_runtime_class(exception) == CXX_CLASS_GNU ? 0 : 1;
       i < COUNT_OF(layouts); i++) {
    uint64_t page = page_start(address);
    const uint64_t padding = (uint64_t)layouts[i].padding * sizeof(uint64_t);
    const uint64_t object =
        is_dependent ? word_at(&page, address, layouts[i].object) : address + UNWIND_HEADER_BYTES;
    const uint64_t first = object - UNWIND_HEADER_BYTES;
    if (object == 0 || (is_dependent && word_at(&page, first, 0) != cxx_runtime_class(exception)))
      continue;
    const uint64_t type = word_at(&page, first - padding, TYPE_WORD);
    const char *name = proved_name(type);
    if (name == NULL)
      continue;
    *thrown = (struct thrown){object, type, name, cxx_header_of(pointer_at(address - padding)),
                              cxx_header_of(pointer_at(first - padding))};
    return true;
  }
  return false;
}
