/* From an address to its module, by _dl_find_object where there is one, as libgcc does. */
#include "unwind/core/modules/loader_survey.h"
#include "unwind/core/modules/locked_list.h"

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

/* A static program has the vDSO as well as itself, and no list that says so. */
static bool find_in_vdso(uint64_t address, struct module *module) {
  const Elf64_Ehdr *elf = vdso_header();
  if (elf == NULL)
    return false;
  *module = (struct module){.headers = pointer_at(address_of(elf) + elf->e_phoff),
                            .header_count = elf->e_phnum,
                            .path = "linux-vdso.so.1",
                            .load = LOAD_PERMANENT};
  module->bias = address_of(elf) - module_header(module, PT_LOAD)->p_vaddr;
  module_complete(module);
  return module_segment(module, address) != NULL;
}

static bool find_permanent(uint64_t address, struct loader loader, struct module *module) {
  if (module_of_program(module) && module_segment(module, address) != NULL)
    return true;
  if (loader.headers_word == 0)
    return find_in_vdso(address, module);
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

/* The last tables that were seen to be no permanent module's, which they can never become. */
static _Atomic uint64_t impermanent_frames;

static NOINLINE bool find_without_serials(uint64_t address, struct loader loader,
                                          struct module *module) {
  if (loader_find_object == NULL)
    return find_permanent(address, loader, module) || locked_list_find(address, module);
  struct found_object found = {0};
  /* In a static program this fails during the first malloc, and later covers only the code. */
  if (loader_find_object(address, &found) != 0)
    return find_permanent(address, loader, module);
  if (found.frames_header == 0 || found.frames_header != LOAD_RELAXED(impermanent_frames)) {
    if (find_permanent(address, loader, module) && found.frames_header == module->frames_header)
      return true;
    STORE_RELAXED(impermanent_frames, found.frames_header);
  }
  if (loader.finder_is_glibcs == 0 || loader.headers_word == 0) {
    module_without_headers(&found, module);
    return true;
  }
  module_of_link(found.link, loader, module);
  module_complete(module);
  module->load = LOAD_UNKNOWN;
  return true;
}

bool module_find(uint64_t address, struct module *module) {
  const struct loader loader = loader_facts();
  struct found_object found;
  if (UNLIKELY(loader.serial_word == 0))
    return find_without_serials(address, loader, module);
  /* Of a program whose segments lie far apart, the finder may know only some. */
  if (loader_find_object(address, &found) != 0)
    return module_of_program(module) && module_segment(module, address) != NULL;
  module_of_link(found.link, loader, module);
  module_complete(module);
  module->load = load_of_link(found.link, loader);
  return true;
}

uint64_t module_load_number(uint64_t address) {
  const struct loader loader = loader_facts();
  struct found_object found;
  if (UNLIKELY(loader.serial_word == 0))
    return loader_find_object == NULL ? locked_list_load_number() : LOAD_UNKNOWN;
  return loader_find_object(address, &found) == 0 ? load_of_link(found.link, loader) : LOAD_UNKNOWN;
}

struct module_span module_span_at(uint64_t address) {
  struct found_object found = {0};
  struct module module;
  if (loader_find_object != NULL)
    return loader_find_object(address, &found) == 0
               ? (struct module_span){page_start(found.start), found.end}
               : (struct module_span){0, 0};
  if (!find_without_serials(address, loader_facts(), &module))
    return (struct module_span){0, 0};
  const Elf64_Phdr *segment = module_segment(&module, address);
  return (struct module_span){module.base, module.bias + segment->p_vaddr + segment->p_memsz};
}
