// unw_get_proc_name finds the file that is loaded, wherever it is, and never names from another.
// It keeps errno, allocates nothing and leaves no descriptor open.
//
// REQUIRES: x86_64
// RUN: rm -rf %t.d && mkdir -p %t.d/.debug && cd %t.d
// RUN: %compile -O1 %s %link_ours -L%build -luncoil -o main
// RUN: for name in inner other; do \
// RUN:   echo "static void $name(void) {} void *address(void) { return $name; }" | \
// RUN:   %cc -shared -fPIC -Wl,--build-id=uuid -xc - -o $name.so || exit 1; \
// RUN: done
// RUN: run() { env LD_LIBRARY_PATH=%build/libunwind ./main "$@"; }
// RUN: run ./inner.so true | FileCheck %s --check-prefix=NAMED
// RUN: cp inner.so a.so && run ./a.so "mv a.so b.so" | FileCheck %s --check-prefix=NAMED
// RUN: cp inner.so a.so && run $PWD/a.so "rm a.so; cp other.so a.so" | \
// RUN:   FileCheck %s --check-prefix=NONE
// RUN: cp inner.so a.so && run $PWD/a.so "rm a.so; mkfifo a.so" | FileCheck %s --check-prefix=NONE
//
// A separate file of symbols counts only if it is this build's.
// RUN: objcopy --only-keep-debug inner.so .debug/c.debug
// RUN: objcopy --strip-all --add-gnu-debuglink=.debug/c.debug inner.so c.so
// RUN: run ./c.so true | FileCheck %s --check-prefix=NAMED
// RUN: objcopy --only-keep-debug other.so .debug/c.debug
// RUN: run ./c.so true | FileCheck %s --check-prefix=NONE
//
// A stripped function is not given the name of the one before it.
// RUN: echo 'void before(void) {} static void inner(void) {} void *address(void) { return inner; }' | \
// RUN:   %cc -shared -fPIC -s -fno-toplevel-reorder -xc - -o e.so
// RUN: run ./e.so true | FileCheck %s --check-prefix=NONE
//
// The section headers are at the end, and the loader does not miss them.
// RUN: head -c -100 inner.so > d.so && run ./d.so true | FileCheck %s --check-prefix=NONE

// NAMED: library: 0 inner+1
// NONE:  library: -10 +0

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <uncoil/jit.h>

#include "Inputs/unw.h"

static char name[64];
static uint64_t offset;

static int name_at(const void *address, size_t size) {
  const size_t allocated = mallinfo2().uordblks;
  const int next_descriptor = dup(0);
  close(next_descriptor);
  errno = EDOM;
  offset = 0;
  const int status =
      unw_get_proc_name_by_ip(unw_local_addr_space, (uint64_t)address, name, size, &offset, NULL);
  REQUIRE(errno == EDOM && mallinfo2().uordblks == allocated && dup(0) == next_descriptor);
  return status;
}

static uncoil_status no_step(void *data, const uncoil_provider_frame *frame,
                             uncoil_registers *caller) {
  (void)data, (void)frame, (void)caller;
  return UNCOIL_END_OF_STACK;
}

int main(int count, char **arguments) {
  REQUIRE(name_at(name_at, sizeof "name_at") == 0 && strcmp(name, "name_at") == 0);
  REQUIRE(name_at(name_at, sizeof "name_at" - 1) == E_NOMEM && strcmp(name, "name_a") == 0);
  REQUIRE(name_at(name_at, 0) == E_NOMEM && name[0] == 'n');
  REQUIRE(name_at((void *)16, sizeof name) == E_NOINFO && name[0] == '\0');

  void *in_vdso = dlsym(dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD), "__vdso_time");
  REQUIRE(in_vdso == NULL || (name_at(in_vdso, sizeof name) == 0 && strstr(name, "time") != NULL));

  char *code = mmap(NULL, 64, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const uncoil_provider provider = {.size = sizeof provider, .step = no_step};
  REQUIRE(uncoil_jit_add_provider(code, 64, "generated", &provider) == UNCOIL_OK);
  REQUIRE(name_at(code + 3, sizeof name) == 0 && strcmp(name, "generated") == 0 && offset == 3);
  REQUIRE(name_at(code, 4) == E_NOMEM && strcmp(name, "gen") == 0);

  REQUIRE(count == 3);
  char *(*const address)(void) = dlsym(dlopen(arguments[1], RTLD_NOW), "address");
  REQUIRE(system(arguments[2]) == 0 && chdir("/") == 0);
  const int status = name_at(address() + 1, sizeof name);
  printf("library: %d %s+%d\n", status, name, (int)offset);
}
