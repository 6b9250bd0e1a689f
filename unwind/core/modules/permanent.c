#include "unwind/core/modules/permanent.h"

#include <link.h>
#include <stdatomic.h>

#include "unwind/core/base/text.h"

/* The ends of the prefix. Null until someone has worked them out; all who do store the same. The
   links between them never change, so they are followed without the loader's lock. */
static const struct link_map *_Atomic first_permanent;
static const struct link_map *_Atomic last_permanent;

static struct dynamic dynamic_of_link(const struct link_map *link) {
  return (struct dynamic){link->l_ld, link->l_addr};
}

static const struct link_map *after(const struct link_map *link, const struct link_map *last) {
  return link == last ? NULL : link->l_next;
}

static bool is_file(const struct link_map *link, const char *needed) {
  return text_equal(text_base_name(link->l_name), text_base_name(needed));
}

static bool is_provided(const struct link_map *first, const struct link_map *last,
                        const char *needed) {
  /* File names settle nearly every case, and cost less than SONAMEs. */
  for (const struct link_map *link = first; link != NULL; link = after(link, last))
    if (is_file(link, needed))
      return true;
  for (const struct link_map *link = first; link != NULL; link = after(link, last))
    if (text_equal(dynamic_soname(dynamic_of_link(link)), needed))
      return true;
  return false;
}

/* The loader maps dependencies breadth first, after the program, the vDSO and whatever is
   preloaded, and it lists itself among them. So all up to the loader is permanent, and beyond it
   each need that is still open names the next module. */
static const struct link_map *find_last(const struct link_map *first, uint64_t loader_bias) {
  const struct link_map *last = first;
  while (last != NULL && last->l_addr != loader_bias)
    last = last->l_next;
  if (last == NULL)
    return first;
  for (const struct link_map *link = first; link != NULL; link = after(link, last)) {
    const char *strings = dynamic_pointer(dynamic_of_link(link), DT_STRTAB);
    for (const Elf64_Dyn *entry = link->l_ld; strings != NULL && entry->d_tag != DT_NULL; entry++) {
      if (entry->d_tag != DT_NEEDED || is_provided(first, last, strings + entry->d_un.d_val))
        continue;
      if (last->l_next != NULL && is_file(last->l_next, strings + entry->d_un.d_val))
        last = last->l_next;
    }
  }
  return last;
}

/* Null in a static program, and while the loader is at work before the program starts. */
static const struct link_map *permanent_prefix(const struct link_map **last) {
  const struct link_map *first = atomic_load_explicit(&first_permanent, memory_order_acquire);
  struct module program;
  if (first == NULL && module_of_program(&program) && module_header(&program, PT_INTERP) != NULL) {
    const struct r_debug *loader = dynamic_pointer(dynamic_of(&program), DT_DEBUG);
    if (loader == NULL || loader->r_map == NULL)
      return NULL;
    first = loader->r_map;
    atomic_store_explicit(&last_permanent, find_last(first, loader->r_ldbase),
                          memory_order_relaxed);
    atomic_store_explicit(&first_permanent, first, memory_order_release);
  }
  *last = atomic_load_explicit(&last_permanent, memory_order_relaxed);
  return first;
}

bool module_is_permanent(const struct module *module) {
  const Elf64_Dyn *entries = dynamic_of(module).entries;
  const struct link_map *last;
  for (const struct link_map *link = permanent_prefix(&last); link != NULL;
       link = after(link, last))
    if (link->l_ld == entries)
      return true;
  struct module program;
  return module->path[0] == '\0' && module_of_program(&program) &&
         program.headers == module->headers;
}

uint64_t permanent_definition(const char *name) {
  const struct link_map *last;
  for (const struct link_map *link = permanent_prefix(&last); link != NULL;
       link = after(link, last)) {
    const Elf64_Sym *symbol = dynamic_symbol(dynamic_of_link(link), name);
    if (symbol != NULL && symbol->st_shndx != SHN_UNDEF)
      return link->l_addr + symbol->st_value;
  }
  return 0;
}
