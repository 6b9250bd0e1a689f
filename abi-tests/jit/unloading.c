// A library that has registered code and taken it back leaves no mapping at dlclose. At exit nothing
// is unmapped, since other threads may still be unwinding.
// REQUIRES: glibc
// RUN: %cc -O1 -D_GNU_SOURCE %include %s -ldl -o %t
// RUN: for library in %dropin %build/libuncoil.so.1; do %t $library | FileCheck %s || exit; done
// CHECK:      {{^}}0 pages more
// CHECK-NEXT: {{^}}0 pages gone at exit
#include <dlfcn.h>
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <uncoil/jit.h>

enum { TABLES = 20000, CODE = 0x10000 };
static struct table {
  uint8_t cie[16];
  struct {
    uint32_t length, cie_distance;
    uint64_t start, size;
  } fdes[2];
  uint64_t terminator;
} tables[TABLES];

static long mapped_pages(void) {
  long pages = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  if (file == NULL || fscanf(file, "%ld", &pages) != 1)
    err(1, "statm");
  fclose(file);
  return pages;
}

#define FROM(library, name) ((__typeof__(name) *)dlsym(library, #name))
void __register_frame(void *table), __deregister_frame(void *table);

static void *load_and_use(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  if (library == NULL)
    errx(1, "%s", dlerror());
  for (int i = 0; i < TABLES; i++)
    FROM(library, __register_frame)(&tables[i]);
  for (int i = 0; i < TABLES; i++)
    FROM(library, __deregister_frame)(&tables[i]);
  for (int i = 0; i < TABLES; i++)
    if (FROM(library, uncoil_jit_commit)(FROM(library, uncoil_jit_begin)("f"), &tables[i], 1) != 0)
      errx(1, "cannot commit");
  for (int i = 0; i < TABLES; i++)
    FROM(library, uncoil_jit_remove)(&tables[i]);
  return library;
}

static void unload(void *library, const char *path) {
  dlclose(library);
  if (dlopen(path, RTLD_NOW | RTLD_NOLOAD) != NULL)
    errx(1, "it is still loaded");
}

static long before_exit;

/* Streams are flushed after every destructor has run. */
static ssize_t after_destructors(void *cookie, const char *text, size_t size) {
  (void)cookie, (void)text;
  dprintf(1, "%ld pages gone at exit\n", before_exit - mapped_pages());
  return (ssize_t)size;
}

int main(int argc, char **argv) {
  const char *path = argv[argc - 1];
  for (uint64_t i = 0; i < TABLES; i++)
    tables[i] = (struct table){{12, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0x78, 16, 0x0c, 7, 8},
                               {{20, 20, CODE + 32 * i, 16}, {20, 44, CODE + 16 + 32 * i, 16}},
                               0};
  fputc('.', fopencookie(NULL, "w", (cookie_io_functions_t){.write = after_destructors}));
  unload(load_and_use(path), path);
  const long before = mapped_pages();
  for (int i = 0; i < 5; i++)
    unload(load_and_use(path), path);
  dprintf(1, "%ld pages more\n", mapped_pages() - before);
  load_and_use(path);
  before_exit = mapped_pages();
  return 0;
}
