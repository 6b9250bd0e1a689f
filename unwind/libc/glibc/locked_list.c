/* Modules before glibc 2.35: through dl_iterate_phdr, under the loader's lock. */
#include "unwind/libc/gnu_source.h"

#include "unwind/libc/glibc/loader_survey.h"

#include "unwind/core/base/settings.h"

/* The last modules found, which spare a pass over hundreds. The loader's lock keeps other threads
   out; `is_busy` keeps out a signal handler, which may take that lock again. */
static struct {
  atomic_bool is_busy;
  uint32_t next;
  struct module modules[8];
} recent;

/* Numbers each pair of counts that the loader gives. Their sum would not do: with a second
   namespace, glibc's count of unloads can fall. The number rises before the pair is stored, so a
   signal handler can only make it rise twice. */
static struct { _Atomic uint64_t number, adds, subs; } counts;

/* A program's own dl_iterate_phdr may give a shorter structure, or leave the counts at 0. */
static uint64_t load_number(const struct dl_phdr_info *info, size_t size) {
  if (size < offsetof(struct dl_phdr_info, dlpi_subs) + sizeof info->dlpi_subs ||
      info->dlpi_adds == 0)
    return LOAD_UNKNOWN;
  if (counts.adds != info->dlpi_adds || counts.subs != info->dlpi_subs) {
    counts.number++;
    counts.adds = info->dlpi_adds;
    counts.subs = info->dlpi_subs;
  }
  return counts.number;
}

static bool enter_recent(uint64_t load) {
  return load != LOAD_UNKNOWN && !setting_is_on(SETTING_CACHE_OFF) &&
         !atomic_exchange(&recent.is_busy, true);
}

static bool find_recent(uint64_t address, uint64_t load, struct module *module) {
  if (!enter_recent(load))
    return false;
  bool found = false;
  for (size_t i = 0; i < COUNT_OF(recent.modules) && !found; i++) {
    found = recent.modules[i].load == load && module_segment(&recent.modules[i], address) != NULL;
    if (found)
      *module = recent.modules[i];
  }
  atomic_store_explicit(&recent.is_busy, false, memory_order_release);
  return found;
}

static void add_recent(const struct module *module) {
  if (!enter_recent(module->load))
    return;
  recent.modules[recent.next++ % COUNT_OF(recent.modules)] = *module;
  atomic_store_explicit(&recent.is_busy, false, memory_order_release);
}

struct list_search {
  uint64_t address;
  struct module *module;
  bool has_begun;
  uint64_t load;
};

static int try_module(struct dl_phdr_info *info, size_t size, void *data) {
  struct list_search *search = data;
  struct module *module = search->module;
  if (!search->has_begun) {
    search->has_begun = true;
    search->load = load_number(info, size);
    if (find_recent(search->address, search->load, module))
      return true;
  }
  *module = module_of_info(info);
  module->load = search->load;
  if (module_segment(module, search->address) == NULL)
    return false;
  module_complete(module);
  add_recent(module);
  return true;
}

bool locked_list_find(uint64_t address, struct module *module) {
  return dl_iterate_phdr(try_module, &(struct list_search){address, module, false, 0}) != 0;
}

static int read_load_number(struct dl_phdr_info *info, size_t size, void *load) {
  *(uint64_t *)load = load_number(info, size);
  return true;
}

uint64_t locked_list_load_number(void) {
  uint64_t load = LOAD_UNKNOWN;
  dl_iterate_phdr(read_load_number, &load);
  return load;
}
