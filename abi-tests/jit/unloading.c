// A library that has registered a few tables and taken them back leaves no mapping at dlclose.
// RUN: %cc -O1 %s -ldl -o %t && %t %dropin | FileCheck %s
// CHECK: {{^}}0 pages more
#include <dlfcn.h>
#include <err.h>
#include <stdint.h>
#include <stdio.h>

enum { TABLES = 100 };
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

static void load_and_use(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  if (library == NULL)
    errx(1, "%s", dlerror());
  for (int i = 0; i < TABLES; i++)
    ((void (*)(void *))dlsym(library, "__register_frame"))(&tables[i]);
  for (int i = 0; i < TABLES; i++)
    ((void (*)(void *))dlsym(library, "__deregister_frame"))(&tables[i]);
  dlclose(library);
  if (dlopen(path, RTLD_NOW | RTLD_NOLOAD) != NULL)
    errx(1, "it is still loaded");
}

int main(int argc, char **argv) {
  for (uint64_t i = 0; i < TABLES; i++)
    tables[i] = (struct table){{12, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0x78, 16, 0x0c, 7, 8},
                               {{20, 20, 0x10000 + 32 * i, 16}, {20, 44, 0x10010 + 32 * i, 16}},
                               0};
  load_and_use(argv[argc - 1]);
  const long before = mapped_pages();
  for (int i = 0; i < 10; i++)
    load_and_use(argv[argc - 1]);
  printf("%ld pages more\n", mapped_pages() - before);
  return 0;
}
