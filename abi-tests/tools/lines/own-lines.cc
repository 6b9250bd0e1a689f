// A program names its own frames, however its debug information is made and wherever it is kept.
//
// REQUIRES: libdw, clang
// RUN: rm -rf %t && mkdir -p %t/aside && cd %t
// RUN: %cxx -O2 -g %s %inspect -o plain && ./plain | FileCheck %s
// RUN: clang++ -O2 -gdwarf-4 %s %inspect -o clang && ./clang | FileCheck %s
// RUN: %cxx -O2 -g -flto -gz %s %inspect -o lto && ./lto | FileCheck %s
// RUN: %cxx -O2 -g -gsplit-dwarf %s %inspect -o split && ./split | FileCheck %s
// RUN: objcopy --only-keep-debug plain plain.debug
// RUN: objcopy --strip-all --add-gnu-debuglink=plain.debug plain stripped
// RUN: ./stripped | FileCheck %s
//
// RUN: rm plain.debug && ./stripped | FileCheck %s --check-prefix=NONE
// NONE:     no lines
// NONE-NOT: cannot
// RUN: rm *.dwo && ./split | FileCheck %s --check-prefix=NO-DWO
// NO-DWO: own-lines.cc:
// NO-DWO: split: cannot show inlined calls: its .dwo or .dwp file is missing
// RUN: printf 'junk, junk and more junk' >junk
// RUN: objcopy --update-section .debug_info=junk plain damaged
// RUN: ./damaged | FileCheck %s --check-prefix=DAMAGED
// DAMAGED: damaged: cannot read source lines:
//
// A library of that name without its functions is as good as none.
// RUN: %cc -shared -xc /dev/null -o aside/libdw.so.1
// RUN: env LD_LIBRARY_PATH=aside ./plain | FileCheck %s --check-prefix=NO-LIBDW
// NO-LIBDW: install libdw1
#include <stdio.h>
#include <stdlib.h>

#include <uncoil/lines.h>

#define INLINED inline __attribute__((always_inline))

__attribute__((noinline)) void show_caller() {
  uncoil_error error;
  uncoil_process *process = uncoil_process_open_self(nullptr, &error);
  uncoil_lines *lines = uncoil_lines_open(process, &error);
  if (lines == nullptr) {
    puts(error.message);
    return;
  }
  const auto address = reinterpret_cast<uint64_t>(__builtin_return_address(0));
  uncoil_lines_find(lines, address, true);
  uncoil_process_refresh(process, &error);
  const uncoil_source_place *place = uncoil_lines_find(lines, address, true);
  if (place == nullptr)
    puts("no lines");
  for (; place != nullptr; place = place->inlined_at) {
    char *plain = uncoil_demangle(place->function);
    const char *name = plain != nullptr ? plain : place->function;
    printf("%s %s:%u\n", name != nullptr ? name : "??", place->file, place->line);
    free(plain);
  }
  if (const char *problems = uncoil_process_problems(process))
    puts(problems);
  uncoil_lines_close(lines);
  uncoil_process_close(process);
}

namespace {
struct Local {
  static INLINED void inner() {
    // CHECK: (anonymous namespace)::Local::inner{{.*}} /{{.*}}/own-lines.cc:[[@LINE+1]]
    show_caller();
    asm volatile("nop");
  }
};
} // namespace

namespace shared {
INLINED void middle(int count) {
  for (volatile int i = 0; i < count; i = i + 1)
    // CHECK-NEXT: shared::middle{{.*}} /{{.*}}/own-lines.cc:[[@LINE+1]]
    Local::inner();
}
} // namespace shared

int main(int count, char **) {
  // CHECK-NEXT: main /{{.*}}/own-lines.cc:[[@LINE+1]]
  shared::middle(count);
}
// CHECK-NOT: {{.}}
