/* usage: self_mapper (whole | segments | code) LIBRARY
   Maps the library without the loader, in one of three ways, and parks under its entry point. */
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "park.h"

enum { PAGE = 4096, ROOM = 1 << 20 };

int main(int argc, char **argv) {
  static struct {
    Elf64_Ehdr header;
    Elf64_Phdr segments[16];
  } file;
  const int library = argc == 3 ? open(argv[2], O_RDONLY) : -1;
  char *base = mmap(NULL, ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (read(library, &file, sizeof file) != sizeof file)
    return 1;
  const int is_whole = strcmp(argv[1], "whole") == 0;
  if (is_whole)
    mmap(base, lseek(library, 0, SEEK_END), PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, library,
         0);
  char *entry = base + file.header.e_entry;
  for (const Elf64_Phdr *at = file.segments; at < file.segments + file.header.e_phnum; at++) {
    const int is_code = (at->p_flags & PF_X) != 0;
    const size_t before = at->p_offset % PAGE;
    if (is_whole && is_code)
      entry += at->p_offset - at->p_vaddr;
    else if (!is_whole && at->p_type == PT_LOAD && (is_code || strcmp(argv[1], "segments") == 0))
      mmap(base + at->p_vaddr - before, at->p_filesz + before,
           PROT_READ | (is_code ? PROT_EXEC : 0), MAP_PRIVATE | MAP_FIXED, library,
           (off_t)(at->p_offset - before));
  }
  ((void (*)(void (*)(void)))entry)(park);
  return 1;
}
