// The cache costs nothing until the first walk, and at most 2 MiB however many addresses it sees.
//
// RUN: %cxx -O1 %s -o %t
// RUN: %preloaded %t $(nm --print-size %dropin | grep -w ring) | FileCheck %s
// CHECK:      before any walk: 0 pages of the cache touched
// CHECK-NEXT: caught 100000
// CHECK-NEXT: grew by {{[0-9]+}} KiB: within bounds
// CHECK-NEXT: afterwards: {{[1-9][0-9]+}} pages of the cache touched

#include <dlfcn.h>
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

// `offset` and `size` are the cache's, in hexadecimal, from the drop-in's symbol table.
static int touched_pages(const char *offset, const char *size) {
  Dl_info library;
  dladdr(dlsym(RTLD_DEFAULT, "_Unwind_Resume"), &library);
  char *const cache = static_cast<char *>(library.dli_fbase) + strtoul(offset, nullptr, 16);
  int touched = 0;
  for (size_t at = 0; at < strtoul(size, nullptr, 16); at += page_size) {
    unsigned char resident;
    if (mincore(cache + at, page_size, &resident) != 0)
      abort();
    touched += resident & 1;
  }
  return touched;
}

int main(int, char **argv) {
  printf("before any walk: %d pages of the cache touched\n", touched_pages(argv[1], argv[2]));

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

  printf("afterwards: %d pages of the cache touched\n", touched_pages(argv[1], argv[2]));
}
