/* A user of nongnu libunwind, which says whose libunwind.so.8 it has been given. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int unw_backtrace(void **addresses, int capacity);

int main(void) {
  void *addresses[2];
  Dl_info library;
  if (dladdr(dlsym(RTLD_DEFAULT, "unw_backtrace"), &library) == 0)
    return 1;
  printf("%d frames by %s\n", unw_backtrace(addresses, 2), library.dli_fname);
}
