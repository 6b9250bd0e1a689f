// Two libraries take turns at one address, with their calls at the same places and frames of different
// sizes. Array backtraces and the cursor never use one's steps for the other.
//
// RUN: %cc -DFRAME=24 -shared -fPIC %s -o %t.small.so
// RUN: %cc -DFRAME=88 -shared -fPIC %s -o %t.large.so
// RUN: %compile -O2 %s %link -o %t && %unwound --walks %t %t.small.so %t.large.so

#ifdef FRAME
#define TEXT(number) #number
#define FUNCTION(name, size, callee)                                                               \
  __asm__(".globl " name "; " name ": 0: .cfi_startproc\n"                                         \
          "sub $" TEXT(size) ", %rsp; .cfi_adjust_cfa_offset " TEXT(                               \
              size) "; call " callee "\n"                                                          \
                    "add $" TEXT(size) ", %rsp; .cfi_def_cfa_offset 8; ret; .cfi_endproc")
FUNCTION("inner", FRAME, "*%rdi");
__asm__("1: jmp 0b");
FUNCTION("middle", FRAME, "1b");
__asm__("1: jmp 0b");
FUNCTION("outer", FRAME, "1b");
#else

#include <dlfcn.h>

#include "Inputs/walks.h"

static void *return_from_turn;

static void check(void) {
  static struct walk walk;
  for (int round = 0; round < 3; round++) {
    void *addresses[CAPACITY];
    const int count = uncoil_backtrace(addresses, CAPACITY);
    REQUIRE(count > 5 && addresses[5] == return_from_turn);
    uncoil_cursor cursor;
    uncoil_cursor_init(&cursor);
    REQUIRE(uncoil_cursor_step(&cursor) == UNCOIL_OK);
    walk_from(&cursor, &walk);
    require_same_addresses(&walk, addresses + 1, count - 1);
  }
}

static NOINLINE void take_turn(const char *path) {
  return_from_turn = __builtin_return_address(0);
  void *library = dlopen(path, RTLD_NOW);
  void (*const outer)(void (*)(void)) = dlsym(library, "outer");
  outer(check);
  REQUIRE(dlclose(library) == 0);
}

int main(int count, char **arguments) {
  for (int turn = 0; turn < 6; turn++)
    take_turn(arguments[1 + turn % (count - 1)]);
}
#endif
