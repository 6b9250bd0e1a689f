/* The one call of glibc's that GCC's unwinder needs, made of the one that it uses on musl. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct search {
  uintptr_t address, frames_header;
};

static int visit(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct search *search = data;
  bool holds = false;
  search->frames_header = 0;
  for (const Elf64_Phdr *at = info->dlpi_phdr; at != info->dlpi_phdr + info->dlpi_phnum; at++) {
    holds |= at->p_type == PT_LOAD && search->address - info->dlpi_addr - at->p_vaddr < at->p_memsz;
    if (at->p_type == PT_GNU_EH_FRAME)
      search->frames_header = info->dlpi_addr + at->p_vaddr;
  }
  return holds;
}

/* libgcc reads only the fifth word of the result. */
__attribute__((visibility("hidden"))) int find_object(uintptr_t address,
                                                      uintptr_t *result) __asm__("_dl_find_object");
int find_object(uintptr_t address, uintptr_t *result) {
  struct search search = {address, 0};
  const bool is_found = dl_iterate_phdr(visit, &search) != 0;
  result[4] = search.frames_header;
  return is_found ? 0 : -1;
}
