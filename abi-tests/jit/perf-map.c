// UNCOIL_PERF writes a line for each function and provider to the map of the process that made it.
// RUN: %cc -O1 %include %s %link -o %t
// RUN: env UNCOIL_PERF=' On' %t 2>&1 | FileCheck %s --match-full-lines
// RUN: env UNCOIL_PERF=0 %t 2>&1 | FileCheck %s --check-prefix=OFF
// RUN: env UNCOIL_PERF=maybe %t 2>&1 | FileCheck %s --check-prefixes=REFUSED,OFF
// RUN: rm -f %t.target; env UNCOIL_PERF=1 %t %t.target 2>&1 | FileCheck %s --check-prefix=LINK
// RUN: test ! -e %t.target
// CHECK:      child:
// CHECK-NEXT: 50000 1 in the child
// CHECK-NEXT: parent:
// CHECK-NEXT: 10000 20 hot loop
// CHECK-NEXT: 20000 1 two\x0alines
// CHECK-NEXT: 30000 1 (unnamed)
// CHECK-NEXT: 40000 10 provided
// CHECK-NEXT: end
// REFUSED: uncoil: ignoring UNCOIL_PERF=maybe
// OFF:      child:
// OFF-NEXT: parent:
// OFF-NEXT: end
// LINK: uncoil: UNCOIL_PERF: cannot append to /tmp/perf-{{[0-9]+}}.map
// LINK-NOT: cannot append
#include "Inputs/chained.h"

#include <sys/wait.h>
#include <unistd.h>

static const char *own_map(void) {
  static char path[32];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  return path;
}

static void show_and_remove_map(const char *title) {
  puts(title);
  FILE *file = fopen(own_map(), "r");
  for (int letter; file != NULL && (letter = getc(file)) != EOF;)
    putchar(letter);
  if (file != NULL)
    fclose(file);
  unlink(own_map());
}

static uncoil_status commit(const char *name, uintptr_t start, size_t size) {
  return uncoil_jit_commit(uncoil_jit_begin(name), (void *)start, size);
}

int main(int argc, char **argv) {
  unlink(own_map());
  REQUIRE(argc == 1 || symlink(argv[1], own_map()) == 0);
  REQUIRE_OK(commit("hot loop", 0x10000, 0x20));
  REQUIRE(commit("refused", 0x10000, 1) == UNCOIL_OVERLAP);
  REQUIRE_OK(commit("two\nlines", 0x20000, 1));
  REQUIRE_OK(commit("", 0x30000, 1));
  const uncoil_context_chain chain = thread_local_chain();
  REQUIRE_OK(uncoil_jit_add_chain_provider((void *)0x40000, 0x10, "provided", &chain));
  if (fork() == 0) {
    unlink(own_map());
    REQUIRE_OK(commit("in the child", 0x50000, 1));
    show_and_remove_map("child:");
    return 0;
  }
  wait(NULL);
  show_and_remove_map("parent:");
  puts("end");
  return 0;
}
