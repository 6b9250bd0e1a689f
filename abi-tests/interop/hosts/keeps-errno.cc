// A handler sees the errno that the thrower left, even with no vDSO, as under Valgrind.
//
// RUN: %cxx -O1 %include %s -o %t && %on_both %t
#include <cerrno>
#include <elf.h>

#include "require.h"

static void hide_vdso(char **environment) {
  while (*environment++ != nullptr)
    continue;
  for (auto *entry = reinterpret_cast<Elf64_auxv_t *>(environment); entry->a_type != AT_NULL;
       entry++)
    if (entry->a_type == AT_SYSINFO_EHDR)
      entry->a_type = AT_IGNORE;
}

int main(int, char **, char **environment) {
  hide_vdso(environment);
  try {
    errno = EDOM;
    throw 1;
  } catch (int) {
    REQUIRE(errno == EDOM);
  }
}
