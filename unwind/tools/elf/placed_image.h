/* The ELF image in which a JIT describes its code. Its sections have their final addresses, but it
   is usually still a relocatable file. */
#pragma once

#include "unwind/tools/elf/elf_file.h"

static inline bool section_is_placed_code(const Elf64_Shdr *section) {
  return (section->sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == (SHF_ALLOC | SHF_EXECINSTR) &&
         section->sh_addr != 0 && section->sh_size != 0;
}

/* Rewrites an image, as a linker would, so that its symbols and unwind tables hold final addresses.
   It then has sections and no segments. False if it is no ELF file. */
bool image_place(uint8_t *image, size_t size);
