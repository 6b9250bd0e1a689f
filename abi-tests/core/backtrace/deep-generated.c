// Generated code has no entry in the cache of array backtraces. However many such frames a walk
// passes, it stays within that cache, and gives the frames that _Unwind_Backtrace does.
//
// REQUIRES: x86_64
// RUN: %compile -O2 %s %link -o %t && %unwound --walks %t
#include <string.h>
#include <sys/mman.h>
#include <uncoil/jit.h>
#include <unwind.h>

#include "Inputs/walks.h"

enum { DEPTH = 500000, ROOM = DEPTH + 100 };

static void *expected[ROOM], *found[ROOM];
static int expected_count;

static _Unwind_Reason_Code note(struct _Unwind_Context *context, void *data) {
  (void)data;
  if (_Unwind_GetIP(context) != 0)
    expected[expected_count++] = (void *)_Unwind_GetIP(context);
  return _URC_NO_REASON;
}

static void check(void) {
  _Unwind_Backtrace(note, NULL);
  REQUIRE(expected_count > DEPTH);
  for (int round = 0; round < 3; round++) {
    REQUIRE(uncoil_backtrace(found, ROOM) == expected_count);
    REQUIRE(memcmp(found + 1, expected + 1, (size_t)(expected_count - 1) * sizeof *found) == 0);
  }
}

int main(void) {
#define CALL_NEXT "\xe8\x01\x00\x00\x00\xc3"                             /* call 2f; ret; 2: */
  static const char text[] = "\xff\xcf\x78\x1e"                          /* dec %edi; js 1f */
      CALL_NEXT CALL_NEXT CALL_NEXT CALL_NEXT "\xe8\xdf\xff\xff\xff\xc3" /* call itself; ret */
                             "\xff\xe6";                                 /* 1: jmp *%rsi */
  void *code = mmap(NULL, sizeof text, PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(code != MAP_FAILED);
  memcpy(code, text, sizeof text);
  REQUIRE(uncoil_jit_commit(uncoil_jit_begin("recurse"), code, sizeof text) == UNCOIL_OK);
  ((void (*)(int, void (*)(void)))code)(DEPTH / 5, check);
}
