// The cache costs nothing until the first walk, and at most 2 MiB however many addresses it sees.
//
// RUN: %cxx -O1 %s -o %t && %preloaded %t %dropin | FileCheck %s
// CHECK:      before any walk: 0 pages of the cache touched
// CHECK-NEXT: caught 100000
// CHECK-NEXT: grew by {{[0-9]+}} KiB: within bounds
// CHECK-NEXT: afterwards: {{[1-9][0-9]+}} pages of the cache touched

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

constexpr size_t site_count = 100000, site_size = 16, page_size = 4096;

// One function after another, each calling its argument from an address of its own.
extern "C" char sites[];
asm(R"(
  .pushsection .text
  .balign 16
sites:
  .rept 1000
  .cfi_startproc
  .cfi_def_cfa_offset 16
  .rept 100
  push %rax
  call *%rdi
  ud2
  .balign 16
  .endr
  .cfi_endproc
  .endr
  .popsection
)");

static long anonymous_kib() {
  FILE *file = fopen("/proc/self/smaps_rollup", "r");
  char text[4096] = {};
  fread(text, 1, sizeof text - 1, file);
  fclose(file);
  return strtol(strstr(text, "Anonymous:") + strlen("Anonymous:"), nullptr, 10);
}

// The cache is nearly all of the library's zero-filled data. Ordinary variables share its ends.
static int print_touched_pages(dl_phdr_info *module, size_t, void *path) {
  if (strcmp(module->dlpi_name, static_cast<char *>(path)) != 0)
    return 0;
  int touched = 0;
  for (int i = 0; i < module->dlpi_phnum; i++) {
    const Elf64_Phdr &segment = module->dlpi_phdr[i];
    const size_t start = module->dlpi_addr + segment.p_vaddr;
    for (size_t at = segment.p_filesz + page_size; at + page_size < segment.p_memsz;
         at += page_size) {
      unsigned char resident = 0;
      mincore(reinterpret_cast<void *>((start + at) & -page_size), page_size, &resident);
      touched += resident & 1;
    }
  }
  return printf("%d pages of the cache touched\n", touched);
}

int main(int, char **argv) {
  printf("before any walk: ");
  dl_iterate_phdr(print_touched_pages, argv[1]);

  const long before = anonymous_kib();
  size_t caught = 0;
  for (size_t site = 0; site < site_count; site++) {
    try {
      reinterpret_cast<void (*)(void (*)())>(sites + site * site_size)([] { throw 1; });
    } catch (int) {
      caught++;
    }
  }
  const long growth = anonymous_kib() - before;
  printf("caught %zu\n", caught);
  printf("grew by %ld KiB: %s\n", growth, growth <= 2048 ? "within bounds" : "too much");

  printf("afterwards: ");
  dl_iterate_phdr(print_touched_pages, argv[1]);
}
