// However the drop-in is put in place, the system's libgcc_s is never loaded beside it.
//
// RUN: %cxx -O2 %include %s -o %t
// RUN: %preloaded %t | FileCheck %s -DDROPIN=%dropin
// RUN: %unwound LD_LIBRARY_PATH=%build %t | FileCheck %s -DDROPIN=%dropin
// CHECK:      ~outermost
// CHECK-NEXT: cancelled
// CHECK-NEXT: loaded [[DROPIN]]
// CHECK-NOT:  loaded

#include <execinfo.h>
#include <link.h>
#include <string.h>

#include "ending-threads.h"

static int print_if_libgcc(dl_phdr_info *module, size_t, void *) {
  if (strstr(module->dlpi_name, "libgcc_s"))
    printf("loaded %s\n", module->dlpi_name);
  return 0;
}

int main() {
  void *addresses[4];
  backtrace(addresses, 4);
  run_thread(wait_to_be_cancelled, true);
  dl_iterate_phdr(print_if_libgcc, nullptr);
}
