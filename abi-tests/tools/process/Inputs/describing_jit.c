/* usage: describing_jit OBJECT [circle | static]
   Runs the object's code from anonymous memory, or from a variable, having put it last on a list for GDB. */
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "park.h"

struct listed_image {
  struct listed_image *next, *previous;
  const void *image;
  uint64_t size;
};

struct {
  uint32_t version, action;
  struct listed_image *subject, *first;
} __jit_debug_descriptor = {.version = 1};

int main(int argc, char **argv) {
  static Elf64_Ehdr image[256];
  const ssize_t size = argc > 1 ? read(open(argv[1], O_RDONLY), image, sizeof image) : 0;
  char *code =
      mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  static char buffer[4096] __attribute__((aligned(4096)));
  if (strcmp(argv[argc - 1], "static") == 0 &&
      mprotect(buffer, sizeof buffer, PROT_READ | PROT_WRITE | PROT_EXEC) == 0)
    code = buffer;
  const int is_circle = strcmp(argv[argc - 1], "circle") == 0;
  Elf64_Shdr *text = (Elf64_Shdr *)((char *)image + image->e_shoff) + 1;
  if (size <= 0 || code == MAP_FAILED)
    return 1;
  memcpy(code, (char *)image + text->sh_offset, text->sh_size);
  text->sh_addr = (uint64_t)code;

  struct listed_image entries[] = {{&entries[1], NULL, "for a reader of its own", 24},
                                   {&entries[2], &entries[0], NULL, 4096},
                                   {&entries[3], &entries[1], image, UINT64_MAX},
                                   {is_circle ? &entries[1] : NULL, &entries[2], image, size}};
  __jit_debug_descriptor.first = entries;
  ((void (*)(void (*)(void)))code)(park);
  return 1;
}
