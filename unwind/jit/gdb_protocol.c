#include "unwind/jit/gdb.h"

#include <stdatomic.h>
#include <string.h>

#include "unwind/jit/store.h"

enum { PROTOCOL_VERSION = 1 };
enum gdb_action { ACTION_NONE, ACTION_REGISTER, ACTION_UNREGISTER };

struct gdb_listing {
  struct gdb_listing *next, *previous;
  const void *image;
  uint64_t image_size;
};

struct gdb_descriptor {
  uint32_t version;
  uint32_t action;
  struct gdb_listing *subject, *first;
};

/* GDB looks for these two names in each file. They are local, so that no other JIT binds to ours
   nor we to its: it would not take our lock. GDB would also mistake a global descriptor in a
   library for a copy relocation, and read the program's instead. */
__attribute__((used)) static struct gdb_descriptor __jit_debug_descriptor = {.version =
                                                                                 PROTOCOL_VERSION};

/* Naming the descriptor keeps linkers from folding this with other empty functions. */
__attribute__((used)) NOINLINE static void __jit_debug_register_code(void) {
  __asm__ volatile("" : : "r"(&__jit_debug_descriptor) : "memory");
}

#ifdef HAS_SYMBOL_VERSIONS
/* Stripping leaves GDB only the dynamic symbols, so the shared libraries have the names there too,
   under a version that is not the default: nothing binds to that. The build drops these from
   .symtab, and so from the archive. */
__asm__(".globl exported_descriptor, exported_announce\n"
        ".set exported_descriptor, __jit_debug_descriptor\n"
        ".set exported_announce, __jit_debug_register_code\n"
        ".symver exported_descriptor, __jit_debug_descriptor@UNCOIL_1\n"
        ".symver exported_announce, __jit_debug_register_code@UNCOIL_1");
#endif

static void announce(enum gdb_action action, struct gdb_listing *listing) {
  __jit_debug_descriptor.subject = listing;
  __jit_debug_descriptor.action = action;
  __jit_debug_register_code();
  __jit_debug_descriptor.action = ACTION_NONE;
}

static struct gdb_listing *new_listing(const struct gdb_function *functions) {
  struct writer image = {.heap = &store_heap};
  put_gdb_image(&image, functions);
  struct gdb_listing *listing = image.failed ? NULL : store_take(sizeof *listing + image.size);
  if (listing != NULL)
    *listing = (struct gdb_listing){.image = memcpy(listing + 1, image.data, image.size),
                                    .image_size = image.size};
  writer_free(&image);
  return listing;
}

static void add_listing(struct gdb_listing *listing) {
  listing->next = __jit_debug_descriptor.first;
  if (listing->next != NULL)
    listing->next->previous = listing;
  atomic_signal_fence(memory_order_release); /* A debugger may attach at any instruction. */
  __jit_debug_descriptor.first = listing;
  announce(ACTION_REGISTER, listing);
}

static void remove_listing(struct gdb_listing *listing) {
  if (listing->previous != NULL)
    listing->previous->next = listing->next;
  else
    __jit_debug_descriptor.first = listing->next;
  if (listing->next != NULL)
    listing->next->previous = listing->previous;
  announce(ACTION_UNREGISTER, listing);
}

/* Made before any other listing of ours and freed after the last, so that a removal needs no memory. */
static struct gdb_listing *empty_listing;

void gdb_abandon_listings(void) {
  __jit_debug_descriptor.first = empty_listing = NULL;
}

struct gdb_listing *gdb_register(const struct gdb_function *functions) {
  if (empty_listing == NULL)
    empty_listing = new_listing(NULL);
  struct gdb_listing *listing = empty_listing != NULL ? new_listing(functions) : NULL;
  if (listing != NULL)
    add_listing(listing);
  return listing;
}

void gdb_unregister(struct gdb_listing *listing) {
  remove_listing(listing);
  store_give(listing);
}

void gdb_review_breakpoints(void) {
  add_listing(empty_listing);
  remove_listing(empty_listing);
  if (__jit_debug_descriptor.first == NULL) {
    store_give(empty_listing);
    empty_listing = NULL;
  }
}
