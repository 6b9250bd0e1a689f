// Each of the nine registration calls, with a throw through the code that it describes.
//
// RUN: %cxx -O1 %s -o %t && %preloaded %t | FileCheck %s
// CHECK:      before: not found
// CHECK-NEXT: frame: found, caught
// CHECK-NEXT: after: not found
// CHECK-NEXT: info: found, caught
// CHECK-NEXT: storage returned: not found
// CHECK-NEXT: info_bases: found with bases, caught
// CHECK-NEXT: storage returned: not found
// CHECK-NEXT: info_table: found, caught
// CHECK-NEXT: storage returned: not found
// CHECK-NEXT: info_table_bases: found with bases, caught
// CHECK-NEXT: storage returned: not found
// CHECK-NEXT: table: found, caught

#include <stdio.h>

struct Bases {
  void *text, *data, *function;
};

extern "C" {
const void *_Unwind_Find_FDE(void *address, Bases *bases);
void __register_frame(void *section);
void __register_frame_info(void *section, void *storage);
void __register_frame_info_bases(void *section, void *storage, void *text, void *data);
void __register_frame_table(void *sections);
void __register_frame_info_table(void *sections, void *storage);
void __register_frame_info_table_bases(void *sections, void *storage, void *text, void *data);
void __deregister_frame(void *section);
void *__deregister_frame_info(void *section);
void *__deregister_frame_info_bases(void *section);

void described(void (*callee)());
extern char section[], fde[];
}

// A function that the linker has no table for, and a table for it that is mere data.
asm(R"(
  .pushsection .text
described:
  sub $24, %rsp
  call *%rdi
  add $24, %rsp
  ret
.Lend:
  .data
  .balign 8
section:
  .long fde - section - 4, 0
  .byte 1, 0, 1, 0x78, 16  # version, no augmentation, alignments 1 and -8, return column
  .byte 0x0c, 7, 32        # def_cfa %rsp + 32
  .byte 0x90, 1            # the return address is at CFA - 8
  .balign 8, 0
fde:
  .long 20, fde + 4 - section
  .quad described, .Lend - described
  .long 0
  .popsection
)");

static char text_base, data_base;

static void report(const char *title) {
  Bases bases = {};
  char *const start = reinterpret_cast<char *>(described);
  if (_Unwind_Find_FDE(start + 4, &bases) != fde || bases.function != start) {
    printf("%s: not found\n", title);
    return;
  }
  try {
    described([] { throw 1; });
  } catch (int) {
    const bool has_bases = bases.text == &text_base && bases.data == &data_base;
    printf("%s: found%s, caught\n", title, has_bases ? " with bases" : "");
  }
}

static void *storage[6];

static void report_removal(void *returned) {
  report(returned == storage ? "storage returned" : "storage lost");
}

int main() {
  static void *table[] = {section, nullptr};
  report("before");

  __register_frame(section);
  report("frame");
  __deregister_frame(section);
  report("after");

  __register_frame_info(section, storage);
  report("info");
  report_removal(__deregister_frame_info(section));

  __register_frame_info_bases(section, storage, &text_base, &data_base);
  report("info_bases");
  report_removal(__deregister_frame_info_bases(section));

  __register_frame_info_table(table, storage);
  report("info_table");
  report_removal(__deregister_frame_info(table));

  __register_frame_info_table_bases(table, storage, &text_base, &data_base);
  report("info_table_bases");
  report_removal(__deregister_frame_info_bases(table));

  __register_frame_table(table);
  report("table");
}
