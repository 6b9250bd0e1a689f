/* Crashes in the way that its argument names. From then on, malloc and its kin must not be used. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "park.h"

static volatile int is_heap_broken;

#ifdef GUARD_HEAP
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);

void *malloc(size_t size) {
  if (is_heap_broken)
    _exit(9);
  return __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
  if (is_heap_broken)
    _exit(9);
  return __libc_calloc(count, size);
}
#endif

static FRAME void write_to(int *address) {
  is_heap_broken = 1;
  *(volatile int *)address = 0;
}

static FRAME void crash_in_callback(void) {
  write_to(NULL);
  NO_TAIL_CALL;
}

static FRAME void recurse(long depth) {
  if (depth >= 0)
    recurse(depth + 1);
  NO_TAIL_CALL;
}

int main(int argc, char **argv) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  const char *mode = argv[argc - 1];
  if (strcmp(mode, "null") == 0) {
    write_to(NULL);
  } else if (strcmp(mode, "no-descriptors") == 0) {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
    write_to(NULL);
  } else if (strcmp(mode, "overflow") == 0) {
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
    recurse(0);
  } else if (strcmp(mode, "abort") == 0) {
    abort();
  } else {
    ((void (*)(void (*)(void)))dlsym(dlopen(mode, RTLD_NOW), "library_entry"))(crash_in_callback);
  }
  return 0;
}
