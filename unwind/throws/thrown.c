#include "unwind/throws/thrown.h"

#include "unwind/core/base/system.h"
#include "unwind/core/base/text.h"
#include "unwind/core/modules/module.h"

/* Words of a std::type_info, and of its virtual table (Itanium C++ ABI, 2.9). */
enum {
  NAME_WORD = 1,
  BASE_WORD = 2,
  FIRST_OF_BASES_WORD = 3,
  OWN_TYPE_WORD = -1,
  LONGEST_NAME = 1 << 16
};

/* Memory that is known to be readable, since most reads are near the last. */
struct checked_reads {
  uint64_t start, end;
  bool is_permanent; /* All that was read is in files that cannot be unloaded. */
};

static NOINLINE bool check_range(struct checked_reads *reads, uint64_t address) {
  struct module module;
  const Elf64_Phdr *segment =
      module_find(address, &module) ? module_segment(&module, address) : NULL;
  const bool is_in_file = segment != NULL && (segment->p_flags & PF_R) != 0;
  if (!is_in_file && !system_range_is_readable(address, 1))
    return false;
  reads->is_permanent &= is_in_file && module_is_permanent(&module);
  reads->start = is_in_file ? module.bias + segment->p_vaddr : page_start(address);
  reads->end = reads->start + (is_in_file ? segment->p_memsz : PAGE_BYTES);
  return true;
}

static bool can_read(struct checked_reads *reads, uint64_t address) {
  return (address >= reads->start && address < reads->end) ||
         (address >= PAGE_BYTES && check_range(reads, address));
}

/* 0 if it cannot be read. An aligned word lies within one page. */
static uint64_t word_at(struct checked_reads *reads, uint64_t base, int64_t index) {
  const uint64_t address = base + (uint64_t)index * sizeof(uint64_t);
  return base != 0 && base % sizeof(uint64_t) == 0 && can_read(reads, address) ? load_word(address)
                                                                               : 0;
}

static const char *name_of(struct checked_reads *reads, uint64_t type) {
  const uint64_t name = word_at(reads, type, NAME_WORD);
  for (uint64_t at = name; at - name < LONGEST_NAME && can_read(reads, at); at++)
    if (*(const volatile char *)pointer_at(at) == '\0')
      return pointer_at(name);
  return NULL;
}

/* By its own dynamic type, which is one of the ABI's classes or is derived from one. */
static bool is_type_info(struct checked_reads *reads, uint64_t type) {
  uint64_t class = word_at(reads, word_at(reads, type, 0), OWN_TYPE_WORD);
  for (int depth = 0; depth < 4; depth++) {
    const char *name = name_of(reads, class);
    if (name == NULL)
      break;
    if (text_after(name, "N10__cxxabiv1") != NULL || text_equal(name, "St9type_info"))
      return true;
    const uint64_t base = word_at(reads, class, BASE_WORD);
    class = name_of(reads, base) != NULL ? base : word_at(reads, class, FIRST_OF_BASES_WORD);
  }
  return false;
}

/* Types that were proved and cannot be unloaded. Relaxed: each word is true by itself. */
static _Atomic uint64_t proved_types[256];

static const char *proved_name(uint64_t type) {
  _Atomic uint64_t *proved = &proved_types[mix_hash(0, type) % COUNT_OF(proved_types)];
  if (type != 0 && LOAD_RELAXED(*proved) == type)
    return pointer_at(load_word(type + NAME_WORD * sizeof(uint64_t)));
  struct checked_reads reads = {.is_permanent = true};
  const char *name = is_type_info(&reads, type) ? name_of(&reads, type) : NULL;
  if (name != NULL && reads.is_permanent)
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
    struct checked_reads reads = {page_start(address), page_start(address) + PAGE_BYTES, false};
    const uint64_t padding = (uint64_t)layouts[i].padding * sizeof(uint64_t);
    const uint64_t object =
        is_dependent ? word_at(&reads, address, layouts[i].object) : address + UNWIND_HEADER_BYTES;
    const uint64_t first = object - UNWIND_HEADER_BYTES;
    if (object == 0 || (is_dependent && word_at(&reads, first, 0) != cxx_runtime_class(exception)))
      continue;
    const uint64_t type = word_at(&reads, first - padding, TYPE_WORD);
    const char *name = proved_name(type);
    if (name == NULL)
      continue;
    *thrown = (struct thrown){object, type, name, cxx_header_of(pointer_at(address - padding)),
                              cxx_header_of(pointer_at(first - padding))};
    return true;
  }
  return false;
}
