#include "unwind/libc/gnu_source.h"

#include <dlfcn.h>

#include "compat/libgcc/others.h"
#include "unwind/core/base/text.h"
#include "unwind/core/modules/module_tables.h"
#include "unwind/libc/start_up_list.h"

/* Older C libraries have it in libdl. Without that, we can only be in the program's own scope. */
#pragma weak dlsym

/* Every libgcc_s has it. We keep its address to find the library by, which may be unloaded. */
#define LANDMARK "__emutls_get_address"

/* Any of libgcc's calls for registering or deregistering. Each ignores the arguments that it lacks. */
typedef void *libgcc_call(const void *table, void *object, uint64_t text, uint64_t data);

/* Landmarks: of the library whose binding was last tried, and of one whose list we read. */
enum { UNKNOWN, NONE };
static _Atomic uint64_t tried, tried_load, adopted;
static atomic_bool is_apart;

static uint64_t definition_in(const struct module *module, const char *soname, const char *name) {
  const struct dynamic dynamic = dynamic_of(module);
  const bool is_wanted = soname == NULL || text_equal(dynamic_soname(dynamic), soname);
  const uint64_t found = is_wanted ? dynamic_definition(dynamic, name) : 0;
  return found != 0 && !module_is_marked_uncoil(module) ? found : 0;
}

struct definition_search {
  const char *soname, *name;
  uint64_t known_loads, loads, found;
};

static int try_module(struct dl_phdr_info *info, size_t size, void *data) {
  struct definition_search *search = data;
  search->loads = size > offsetof(struct dl_phdr_info, dlpi_adds) ? info->dlpi_adds : 0;
  const struct module module = module_of_info(info);
  return (search->loads != 0 && search->loads == search->known_loads) ||
         (search->found = definition_in(&module, search->soname, search->name)) != 0;
}

uint64_t other_definition(const char *soname, const char *name, uint64_t *loads) {
  struct definition_search search = {soname, name, *loads, 0, 0};
  dl_iterate_phdr(try_module, &search);
  *loads = search.loads;
  return search.found;
}

static void *function_near(uint64_t landmark, const char *name) {
  struct module module;
  return landmark > NONE && module_find(landmark, &module)
             ? pointer_at(definition_in(&module, LIBGCC, name))
             : NULL;
}

/* Takes the loader's lock only if no libgcc_s came with the program. */
static uint64_t find_landmark(void) {
  const uint64_t landmark = start_up_definition(LANDMARK);
  return landmark != 0 ? landmark : other_definition(LIBGCC, LANDMARK, &(uint64_t){0});
}

/* Has it remove an empty table of ours. On its own it ignores such a table. */
static bool is_bound_to_itself(uint64_t landmark) {
  libgcc_call *remove = (libgcc_call *)function_near(landmark, "__deregister_frame_info");
  struct registration empty = {.pointer = &(uint32_t){0}, .object = &empty};
  if (remove == NULL)
    return false;
  registration_add(&empty);
  remove(empty.pointer, NULL, 0, 0);
  return registration_remove(&empty);
}

/* A reference to dlopen would draw a warning from every static link. */
void *open_library(const char *name) {
  struct module program;
  if (dlsym == NULL || !module_of_program(&program) || module_header(&program, PT_INTERP) == NULL)
    return NULL;
  void *(*open)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_DEFAULT, "dlopen");
  return open != NULL ? open(name, RTLD_LAZY) : NULL;
}

/* Without uncoil, whoever registers a table would have loaded libgcc_s by now. So if there is none at
   first we look no more, but one that came with a plugin may be unloaded and bound anew. */
bool libgcc_is_apart(void) {
  const uint64_t last = tried;
  if (last == NONE || (last != UNKNOWN && module_load_number(last) == tried_load))
    return is_apart;
  const uint64_t landmark =
      start_up_definition(LANDMARK) == 0 ? other_definition(LIBGCC, LANDMARK, &(uint64_t){0}) : 0;
  is_apart = is_bound_to_itself(landmark);
  if (landmark != 0)
    tried_load = module_load_number(landmark);
  tried = landmark != 0 ? landmark : last != UNKNOWN ? last : NONE;
  return is_apart;
}

/* Start files register a module's own section, long before any JIT does. It finds those anyway. */
static NOINLINE void tell(const char *name, struct registration *new) {
  struct module module;
  const bool is_own_section = module_find(address_of(new->pointer), &module) &&
                              (module_header(&module, PT_DYNAMIC) == NULL ||
                               headerless_table_is_searched(new->pointer, false));
  libgcc_call *add = is_own_section || !libgcc_is_apart() ? NULL : function_near(tried, name);
  if (add == NULL)
    return;
  add(new->pointer, new->object, new->bases.text, new->bases.data);
  new->told = tried;
}

bool add_everywhere(const char *name, struct registration *registration) {
  if (UNLIKELY(LOAD_RELAXED(tried) != NONE))
    tell(name, registration);
  return registration_add(registration);
}

void *remove_everywhere(const char *name, const void *table, bool is_its_own) {
  struct registration old = {.pointer = table, .told = tried};
  const uint64_t landmark = !registration_remove(&old) && is_its_own ? find_landmark()
                            : is_apart && old.told == tried          ? old.told
                                                                     : 0;
  libgcc_call *remove = landmark != 0 ? function_near(landmark, name) : NULL;
  void *theirs = remove != NULL ? remove(table, NULL, 0, 0) : NULL;
  return old.object != NULL ? old.object : theirs;
}

fde_finder *libgcc_own_finder(uint64_t caller) {
  void *finder = function_near(caller, "_Unwind_Find_FDE");
  return (fde_finder *)(finder != NULL ? finder : function_near(adopted, "_Unwind_Find_FDE"));
}

bool hook_adopt_other_tables(uint64_t address) {
  if (module_code_is_at(address))
    return false;
  if (registration_find_unread(address))
    return true;
  /* Another thread may have adopted it since this one looked. */
  if (libgcc_own_finder(0) != NULL)
    return hook_consult_interposer(address, UNCOIL_NO_TABLE, &(struct fde){0},
                                   &(struct origin){0}) == UNCOIL_OK;
  const uint64_t landmark = find_landmark();
  fde_finder *finder = libgcc_own_finder(landmark);
  if (finder == NULL || finder(pointer_at(address), &(struct dwarf_eh_bases){0}) == NULL)
    return false;
  adopted = landmark;
  return true;
}
