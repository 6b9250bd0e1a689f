#include "unwind/jit/gdb_protocol.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "unwind/core/base/system.h"
#include "unwind/jit/gdb_image.h"
#include "unwind/jit/store.h"

enum { PROTOCOL_VERSION = 1 };
enum gdb_action { ACTION_NONE, ACTION_REGISTER, ACTION_UNREGISTER };

/* GDB looks for these two names in each file. They are local, so that no other JIT binds to ours
   nor we to its: it would not take our lock. GDB would also mistake a global descriptor in a
   library for a copy relocation, and read the program's instead. */
__attribute__((used)) static struct gdb_descriptor __jit_debug_descriptor = {.version =
                                                                                 PROTOCOL_VERSION};

/* The instruction keeps linkers from folding this with other empty functions. */
__attribute__((used)) NOINLINE static void __jit_debug_register_code(void) {
  __asm__ volatile("nopl 0x4a4954(%%rax)" : : : "memory");
}

/* Stripping leaves GDB only the dynamic symbols, so the shared libraries have the names there too,
   under a version that is not the default: nothing binds to that. The build drops these from
   .symtab, and so from the archive. */
__asm__(".globl exported_descriptor, exported_announce\n"
        ".set exported_descriptor, __jit_debug_descriptor\n"
        ".set exported_announce, __jit_debug_register_code\n"
        ".symver exported_descriptor, __jit_debug_descriptor@UNCOIL_1\n"
        ".symver exported_announce, __jit_debug_register_code@UNCOIL_1");

static struct gdb_interface ours = {&__jit_debug_descriptor, __jit_debug_register_code};

static void announce(const struct gdb_interface *interface, enum gdb_action action,
                     struct gdb_entry *entry) {
  interface->descriptor->subject = entry;
  interface->descriptor->action = action;
  interface->announce();
  interface->descriptor->action = ACTION_NONE;
}

static struct gdb_entry *new_entry(const struct writer *image) {
  struct gdb_entry *entry = image->failed ? NULL : store_take(sizeof *entry + image->size);
  if (entry != NULL)
    *entry = (struct gdb_entry){.image = memcpy(entry + 1, image->data, image->size),
                                .image_size = image->size};
  return entry;
}

static struct gdb_entry *new_symbol_entry(const struct image_symbol *symbols, size_t count) {
  struct writer image = {.heap = &store_heap};
  put_symbol_image(&image, symbols, count);
  struct gdb_entry *entry = new_entry(&image);
  writer_free(&image);
  return entry;
}

static void add_entry(const struct gdb_interface *interface, struct gdb_entry *entry) {
  entry->next = interface->descriptor->first;
  if (entry->next != NULL)
    entry->next->previous = entry;
  atomic_signal_fence(memory_order_release); /* A debugger may attach at any instruction. */
  interface->descriptor->first = entry;
  announce(interface, ACTION_REGISTER, entry);
}

static void remove_entry(struct gdb_entry *entry) {
  if (entry->previous != NULL)
    entry->previous->next = entry->next;
  else
    ours.descriptor->first = entry->next;
  if (entry->next != NULL)
    entry->next->previous = entry->previous;
  announce(&ours, ACTION_UNREGISTER, entry);
}

/* GDB reads the descriptor of the file in which its breakpoint was hit. */
static bool announce_from_outside_any_file(void) {
  static const uint8_t empty_function[] = {0xf3, 0x0f, 0x1e, 0xfa, 0xc3}; /* endbr64; ret */
  if (ours.announce != __jit_debug_register_code)
    return true;
  void *page = system_map(PAGE_BYTES);
  if (page == NULL)
    return false;
  memcpy(page, empty_function, sizeof empty_function);
  if (mprotect(page, PAGE_BYTES, PROT_READ | PROT_EXEC) != 0) {
    system_unmap(page, PAGE_BYTES);
    return false;
  }
  ours.announce = (void (*)(void))page;
  return true;
}

/* GDB watches one interface in a file, and prefers a neighbour's global names to our local ones.
   But an image counts as a file. So one that holds our names goes on the neighbour's list, for
   good, and that list is never touched again. */
bool gdb_make_known(void) {
  static bool is_known;
  struct gdb_interface neighbour;
  if (is_known || gdb_find_neighbour == NULL || !gdb_find_neighbour(&neighbour))
    return is_known = true;
  if (!announce_from_outside_any_file())
    return false;
  const struct image_symbol symbols[] = {
      {"__jit_debug_descriptor", address_of(ours.descriptor), .size = sizeof *ours.descriptor},
      {"__jit_debug_register_code", (uintptr_t)ours.announce, .size = 1, .is_code = true}};
  struct gdb_entry *entry = new_symbol_entry(symbols, COUNT_OF(symbols));
  if (entry != NULL)
    add_entry(&neighbour, entry);
  return is_known = entry != NULL;
}

/* Made before any other entry of ours, so that a removal needs no memory. */
static struct gdb_entry *empty_entry;

void gdb_abandon_entries(void) {
  ours.descriptor->first = empty_entry = NULL;
}

struct gdb_entry *gdb_register(const struct writer *image) {
  if (empty_entry == NULL)
    empty_entry = new_symbol_entry(NULL, 0);
  struct gdb_entry *entry = empty_entry != NULL && gdb_make_known() ? new_entry(image) : NULL;
  if (entry != NULL)
    add_entry(&ours, entry);
  return entry;
}

void gdb_unregister(struct gdb_entry *entry) {
  remove_entry(entry);
  store_give(entry);
}

void gdb_review_breakpoints(void) {
  add_entry(&ours, empty_entry);
  remove_entry(empty_entry);
}
