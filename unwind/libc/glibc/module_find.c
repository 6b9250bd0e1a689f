/* From an address to its module, by _dl_find_object where there is one, as libgcc does. */
#include "unwind/libc/glibc/loader_survey.h"
#include "unwind/libc/libc.h"

static void module_of_link(const struct link_map *link, struct loader loader,
                           struct module *module) {
  module->bias = link->l_addr;
  module->headers = pointer_at(link_word(link, loader.headers_word));
  module->header_count = (uint16_t)link_word(link, loader.headers_word + 2U);
  module->path = link->l_name;
}

/* Only for a record that the finder has just given: a freed one keeps its old number. */
ALWAYS_INLINE uint64_t load_of_link(const struct link_map *link, struct loader loader) {
  const uint64_t serial = link_word(link, loader.serial_word);
  return serial <= loader.last_permanent ? LOAD_PERMANENT : serial;
}

static bool find_permanent(uint64_t address, struct loader loader, struct module *module) {
  if (module_of_program(module) && module_segment(module, address) != NULL)
    return true;
  if (loader.headers_word == 0)
    return module_of_vdso(module) && module_segment(module, address) != NULL;
  for (struct start_up_list at = start_up_first(); at.link != NULL; at = start_up_next(at)) {
    if (address < at.link->l_addr)
      continue;
    module_of_link(at.link, loader, module);
    if (module_segment(module, address) != NULL) {
      module_complete(module);
      return true;
    }
  }
  return false;
}

/* Of what a program's own finder gives, only the tables' address need mean anything. With no bounds
   to be had, its tables are believed as libgcc believes them. */
static void module_without_headers(const struct found_object *found, struct module *module) {
  static const Elf64_Phdr everything = {
      .p_type = PT_LOAD, .p_flags = PF_R | PF_W | PF_X, .p_memsz = INT64_MAX - PAGE_BYTES};
  *module = (struct module){.base = page_start(found->start),
                            .bias = PAGE_BYTES,
                            .headers = &everything,
                            .header_count = 1,
                            .path = "[unknown file]",
                            .frames_header = found->frames_header};
}

/* For a static program, a glibc before 2.35, or one that the survey did not understand. */
static NOINLINE bool find_without_finder(uint64_t address, struct loader loader,
                                         struct module *module) {
  if (loader_find_object == NULL)
    return find_permanent(address, loader, module) || locked_list_find(address, module);
  struct found_object found = {0};
  /* In a static program this fails during the first malloc, and later covers only the code. */
  const bool is_found = loader_find_object(address, &found) == 0;
  if (find_permanent(address, loader, module) &&
      (!is_found || found.frames_header == module->frames_header))
    return true;
  module_without_headers(&found, module);
  return is_found;
}

/* A program's own finder is believed about code. Where it agrees with glibc's, that one knows more. */
static NOINLINE bool own_finder_differs(uint64_t address, uint64_t frames_header,
                                        struct module *module) {
  struct found_object found = {0};
  if (loader_find_object(address, &found) != 0 || found.frames_header == frames_header)
    return false;
  module_without_headers(&found, module);
  return true;
}

bool module_find(uint64_t address, struct module *module) {
  const struct loader loader = loader_facts();
  if (UNLIKELY(loader.has_finder == 0))
    return find_without_finder(address, loader, module);
  object_finder *const finder = LOAD_RELAXED(libc_find_object);
  struct found_object found;
  const bool is_found = finder(address, &found) == 0;
  if (LIKELY(is_found)) {
    module_of_link(found.link, loader, module);
    module_complete(module);
    module->load = loader.serial_word != 0   ? load_of_link(found.link, loader)
                   : module->path[0] == '\0' ? LOAD_PERMANENT
                                             : LOAD_UNKNOWN;
  }
  if (UNLIKELY(finder != loader_find_object) &&
      (!is_found || module_has_code_at(module, address)) &&
      own_finder_differs(address, is_found ? found.frames_header : 1, module))
    return true;
  /* Of a program whose segments lie far apart, the finder may know only some. */
  return is_found || (module_of_program(module) && module_segment(module, address) != NULL);
}

uint64_t module_load_number(uint64_t address) {
  const struct loader loader = loader_facts();
  struct found_object found;
  if (UNLIKELY(loader.serial_word == 0))
    return loader_find_object == NULL ? locked_list_load_number() : LOAD_UNKNOWN;
  return LOAD_RELAXED(libc_find_object)(address, &found) == 0 ? load_of_link(found.link, loader)
                                                              : LOAD_UNKNOWN;
}

uint64_t module_base_at(uint64_t address) {
  struct found_object found = {0};
  struct module module;
  object_finder *const finder =
      loader_facts().has_finder != 0 ? LOAD_RELAXED(libc_find_object) : loader_find_object;
  if (finder != NULL)
    return finder(address, &found) == 0 ? page_start(found.start) : 0;
  return find_without_finder(address, loader_facts(), &module) ? module.base : 0;
}

bool was_loaded_with_program(uint64_t address) {
  struct module module;
  return module_find(address, &module) && module_is_permanent(&module);
}

uncoil_status guess_in_libc(const uncoil_registers *frame, const struct memory *stack,
                            struct caller *caller) {
  (void)frame, (void)stack, (void)caller;
  return UNCOIL_NO_TABLE;
}
