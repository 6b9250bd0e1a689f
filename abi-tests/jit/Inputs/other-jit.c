/* Another JIT, with the global names that GDB's manual gives. Its image is the object file that
   OTHER_IMAGE names. It checks that uncoil adds at most one entry to its list. */
#include "generated.h"

struct entry {
  struct entry *next, *previous;
  const char *image;
  uint64_t size;
};

struct {
  uint32_t version, action;
  struct entry *subject, *first;
} __jit_debug_descriptor = {1, 0, NULL, NULL};

__attribute__((noinline)) void __jit_debug_register_code(void) {
  __asm__ volatile("" : : : "memory");
}

void other_jit_register(void) {
  static char image[1 << 16];
  static struct entry entry;
  FILE *file = fopen(getenv("OTHER_IMAGE"), "rb");
  REQUIRE(file != NULL);
  entry = (struct entry){__jit_debug_descriptor.first, NULL, image,
                         fread(image, 1, sizeof image, file)};
  fclose(file);
  if (entry.next != NULL) {
    REQUIRE(entry.next->next == NULL);
    entry.next->previous = &entry;
  }
  __jit_debug_descriptor.first = __jit_debug_descriptor.subject = &entry;
  __jit_debug_descriptor.action = 1;
  __jit_debug_register_code();
}
