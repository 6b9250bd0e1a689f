/* A JIT may be a library in a program that throws, or cancels threads, with another unwinder. Those
   that cannot see our registry are given each built function's FDE by their __register_frame. */
#include "unwind/libc/gnu_source.h"

#include "unwind/jit/builder.h"

#include <dlfcn.h>

#include "compat/libgcc/others.h"
#include "unwind/jit/eh_frame_writer.h"
#include "unwind/libc/libc.h"

#pragma weak dlsym /* It is there wherever open_library works. */

struct unwinder {
  void (*add)(const void *fde), (*remove)(const void *fde);
};

/* The one that the program's scope has, and the one that libc cancels threads with. A library
   that was opened with RTLD_LOCAL may be bound to that too. */
struct unwinders {
  struct unwinder found[2];
  size_t count;
};

/* Written once, under the registry's lock, before `is_known` is set. */
static struct unwinders others;
static _Atomic bool is_known;

/* Gives it a table for some data, and looks where that lands. Comparing addresses would be misled
   by PLT stubs, by wrappers, and by a libgcc_s whose calls to itself are bound to us. */
static bool leads_to_us(struct unwinder unwinder) {
  uint8_t table[64] = {0};
  struct writer out = writer_in(table, sizeof table);
  put_cie(&out, &(struct cie_plan){0});
  const uint8_t *fde = table + out.size;
  put_fde(&out, &(struct cie_plan){0}, out.size,
          &(struct fde_plan){.start = address_of(table), .size = 1});
  unwinder.add(fde);
  struct found_code found;
  const bool has_arrived = registry_find(address_of(table), &found);
  unwinder.remove(fde);
  return has_arrived;
}

/* Adds the unwinder that a handle leads to, if any. Returns whether that is this one instead. */
static bool include(struct unwinders *unwinders, void *library) {
  const struct unwinder its = {(void (*)(const void *))dlsym(library, "__register_frame"),
                               (void (*)(const void *))dlsym(library, "__deregister_frame")};
  if (its.add == NULL || its.remove == NULL || its.add == unwinders->found[0].add)
    return false;
  if (leads_to_us(its))
    return true;
  unwinders->found[unwinders->count++] = its;
  return false;
}

/* The handles stay open, since the libraries must outlast our functions. */
static struct unwinders find_others(void) {
  struct unwinders unwinders = {0};
  void *scope = open_library(NULL);
  /* libgcc_s asks the scope's _Unwind_Find_FDE rather than its own, unless it is bound to itself. */
  if (scope == NULL || (include(&unwinders, scope) && !libgcc_is_apart()))
    return unwinders;
  void *library = libc_unwinder_name != NULL ? open_library(libc_unwinder_name) : NULL;
  /* The drop-in must not keep itself loaded. */
  if (library != NULL && include(&unwinders, library))
    ((int (*)(void *))dlsym(RTLD_DEFAULT, "dlclose"))(library);
  return unwinders;
}

bool other_unwinders_exist(void) {
  if (!atomic_load_explicit(&is_known, memory_order_acquire)) {
    const struct unwinders found = find_others();
    registry_lock();
    if (!is_known)
      others = found;
    is_known = true;
    registry_unlock();
  }
  return others.count != 0;
}

void other_unwinders_add(const void *fde) {
  for (size_t i = 0; i < others.count; i++)
    others.found[i].add(fde);
}

void other_unwinders_remove(const void *fde) {
  for (size_t i = 0; i < others.count; i++)
    others.found[i].remove(fde);
}
