// The caches cost nothing until the first walk, and at most 2 MiB however many addresses they see.
//
// REQUIRES: x86_64
// RUN: %cxx -O1 %include %s %link -o %t && %unwound %t | FileCheck %s
// CHECK:      before any walk: at most one page
// CHECK-NEXT: caught 100000
// CHECK-NEXT: grew by {{[0-9]+}} KiB: within bounds
// CHECK-NEXT: afterwards: {{[1-9][0-9][0-9]}} pages

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <uncoil.h>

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

// Counts the pages in memory, of uncoil's data that starts as zeros.
static int count_pages(dl_phdr_info *file, size_t, void *count) {
  for (int i = 0; i < file->dlpi_phnum && strstr(file->dlpi_name, "libuncoil") != nullptr; i++) {
    const auto &segment = file->dlpi_phdr[i];
    const uintptr_t start = file->dlpi_addr + segment.p_vaddr;
    for (uintptr_t page = (start + segment.p_filesz + page_size - 1) & -page_size;
         segment.p_type == PT_LOAD && page < start + segment.p_memsz; page += page_size) {
      unsigned char resident = 0;
      mincore(reinterpret_cast<void *>(page), page_size, &resident);
      *static_cast<int *>(count) += resident & 1;
    }
  }
  return 0;
}

static int touched_pages() {
  int count = 0;
  dl_iterate_phdr(count_pages, &count);
  return count;
}

static void trace_and_throw() {
  void *addresses[4];
  uncoil_backtrace(addresses, 4);
  throw 1;
}

int main() {
  // The counters, which this test's wrapper turns on.
  printf("before any walk: %s\n", touched_pages() <= 1 ? "at most one page" : "too many");

  const long before = anonymous_kib();
  size_t caught = 0;
  for (size_t site = 0; site < site_count; site++) {
    try {
      reinterpret_cast<void (*)(void (*)())>(sites + site * site_size)(trace_and_throw);
    } catch (int) {
      caught++;
    }
  }
  const long growth = anonymous_kib() - before;
  printf("caught %zu\n", caught);
  printf("grew by %ld KiB: %s\n", growth, growth <= 2048 ? "within bounds" : "too much");
  printf("afterwards: %d pages\n", touched_pages());
}
