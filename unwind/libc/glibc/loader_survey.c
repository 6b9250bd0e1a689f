#include "unwind/libc/gnu_source.h"

#include "unwind/libc/glibc/loader_survey.h"

#include <gnu/libc-version.h>
#include <sys/auxv.h>

#include "unwind/core/base/text.h"

enum {
  /* After the public fields come the record's own address, its namespace and its names. */
  SELF_WORD = sizeof(struct link_map) / sizeof(uint64_t),
  NAMESPACE_WORD = SELF_WORD + 1,
  NAMES_WORD = SELF_WORD + 2,
  /* No version's record is shorter, and all have the headers before this word. */
  FIRST_SERIAL_WORD = 112,
  END_SERIAL_WORD = 176,
  MAX_RECORD_WORDS = 512,
  MAX_START_UP_MODULES = 1 << 20,
};

START_UP_DATA _Atomic struct loader loader_surveyed;

extern object_finder bound_finder __asm__("_dl_find_object")
    __attribute__((weak, visibility("default")));
object_finder *const loader_find_object = bound_finder;
START_UP_DATA object_finder *_Atomic libc_find_object;

/* libc's record, if `finder` is the one in libc. */
static const struct link_map *find_libc(object_finder *finder) {
  struct found_object found = {0};
  const bool is_glibcs = finder != NULL && finder((uintptr_t)gnu_get_libc_version, &found) == 0 &&
                         (uintptr_t)finder - found.start < found.end - found.start;
  return is_glibcs ? found.link : NULL;
}

struct start_up_list start_up_first(void) {
  struct module program;
  if (!module_of_program(&program) || module_header(&program, PT_INTERP) == NULL)
    return (struct start_up_list){0};
  const struct r_debug *debug = dynamic_pointer(dynamic_of(&program), DT_DEBUG);
  if (debug != NULL)
    return (struct start_up_list){debug->r_map, debug->r_ldbase};
  /* A library that is run as a program has no such tag, nor has one linked with -z rodynamic. */
  struct found_object found;
  const uint64_t loader_bias = getauxval(AT_BASE);
  return loader_bias != 0 && find_libc(loader_find_object) != NULL &&
                 loader_find_object(program.base, &found) == 0
             ? (struct start_up_list){found.link, loader_bias}
             : (struct start_up_list){0};
}

static bool is_libc(const struct link_map *link) {
  return text_equal(text_base_name(link->l_name), "libc.so.6");
}

/* The list ends at libc. Opening a filter library can move libc to the list's end, behind plugins. The loader's own record,
   which otherwise follows libc's, stops us then. */
struct start_up_list start_up_next(struct start_up_list list) {
  const struct link_map *next = list.link->l_next;
  const bool ends = next == NULL || next->l_addr == list.loader_bias || is_libc(list.link);
  return (struct start_up_list){ends ? NULL : next, list.loader_bias};
}

static uint8_t find_headers_word(const struct link_map *program) {
  const uint64_t headers = getauxval(AT_PHDR);
  for (uint32_t word = NAMESPACE_WORD; word < FIRST_SERIAL_WORD; word++)
    if (link_word(program, word) == headers)
      return (uint16_t)link_word(program, word + 2) == getauxval(AT_PHNUM) ? (uint8_t)word : 0;
  return 0;
}

/* How many words may be read. The list of a module's names follows its record, in the same block. */
static uint64_t words_in_record(const struct link_map *link) {
  const uint64_t words = (link_word(link, NAMES_WORD) - address_of(link)) / sizeof(uint64_t);
  return words < MAX_RECORD_WORDS ? words : 0;
}

/* The word that is 0 for the program, and rises from each of these modules to the next. The vDSO
   comes straight after the program; without it, only the loader takes a number between them. */
static uint8_t find_serial_word(const struct link_map *const *links, size_t count) {
  uint64_t end = END_SERIAL_WORD;
  for (size_t i = 0; i < count; i++)
    end = words_in_record(links[i]) < end ? words_in_record(links[i]) : end;
  const uint64_t second = vdso_header() != NULL ? 1 : 2;
  uint8_t found = 0;
  for (uint32_t word = FIRST_SERIAL_WORD; word < end; word++) {
    bool fits = link_word(links[0], word) == 0 && link_word(links[1], word) <= second;
    for (size_t i = 1; fits && i < count; i++)
      fits = link_word(links[i], word) > link_word(links[i - 1], word) &&
             link_word(links[i], word) < MAX_START_UP_MODULES;
    if (fits && found != 0)
      return 0;
    found = fits ? (uint8_t)word : found;
  }
  return found;
}

/* Whatever was loaded before a start-up module is one too, wherever the list has it now. A copy of
   libc in another namespace is not. */
static void survey_serials(struct start_up_list at, const struct link_map *libc,
                           struct loader *loader) {
  enum { SAMPLED = 3 };
  const struct link_map *links[SAMPLED + 1];
  size_t count = 0;
  for (; at.link != NULL && count < SAMPLED; at = start_up_next(at))
    links[count++] = at.link;
  if (links[count - 1] != libc && link_word(libc, SELF_WORD) == address_of(libc) &&
      link_word(libc, NAMESPACE_WORD) == LM_ID_BASE)
    links[count++] = libc;
  loader->serial_word = count < 2 ? 0 : find_serial_word(links, count);
  if (loader->serial_word == 0)
    return;
  uint64_t last = link_word(links[count - 1], loader->serial_word);
  /* Whatever the list has before the loader's own record was loaded at start-up too. */
  struct found_object found;
  if (LOAD_RELAXED(libc_find_object)(at.loader_bias, &found) == 0 && found.link->l_prev != NULL &&
      link_word(found.link->l_prev, loader->serial_word) > last)
    last = link_word(found.link->l_prev, loader->serial_word);
  loader->last_permanent = (uint32_t)last;
}

/* For a program that has its own finder. */
static object_finder *finder_in_libc(struct start_up_list at) {
  while (start_up_next(at).link != NULL)
    at = start_up_next(at);
  return (object_finder *)pointer_at(definition_at(at, "_dl_find_object"));
}

/* Whether the program or a preloaded library defines the finder. Such a one may not be ready to be
   called until its constructors have run. A file's dynamic section lies above its code. */
static bool is_among_first(struct start_up_list at, uint64_t finder) {
  enum { FIRST_MODULES = 16 };
  const struct link_map *link = at.link;
  for (int count = 0; count < FIRST_MODULES && link != NULL && link->l_addr != at.loader_bias;
       count++, link = link->l_next)
    if (finder >= link->l_addr && finder < address_of(link->l_ld))
      return !is_libc(link);
  return false;
}

struct loader loader_survey(void) {
  struct loader loader = {.is_surveyed = 1};
  const struct start_up_list first = start_up_first();
  if (first.link != NULL && (loader.headers_word = find_headers_word(first.link)) != 0) {
    object_finder *finder = loader_find_object;
    const struct link_map *libc =
        finder == NULL || is_among_first(first, (uintptr_t)finder) ? NULL : find_libc(finder);
    if (libc == NULL && finder != NULL)
      libc = find_libc(finder = finder_in_libc(first));
    if (libc != NULL) {
      STORE_RELAXED(libc_find_object, finder);
      loader.has_finder = 1;
      survey_serials(first, libc, &loader);
    }
  }
  atomic_store_explicit(&loader_surveyed, loader, memory_order_release);
  return loader;
}
