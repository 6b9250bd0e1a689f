// A backtrace needs at most 3 KiB of stack, and a throw no more than libgcc's. Each is measured in
// a new process, from a handler on a painted stack, through a plugin and generated code.
//
// RUN: %plugin -o %t.so && %plugin -Wl,--build-id=none -o %t.anonymous.so
// RUN: %cxx -O2 -fnon-call-exceptions %include %s -Wl,-z,now -o %t
// RUN: libgcc=$(LD_BIND_NOW=1 %t %t.so throw)
// RUN: at_most() { bytes=$(env LD_PRELOAD=%dropin "${@:2}") && echo "$bytes bytes: $*" && \
// RUN:   test "$bytes" -le $1 || exit 1; }
// RUN: for plugin in %t.so %t.anonymous.so; do for cache in on off; do \
// RUN:   at_most $libgcc UNCOIL_CACHE=$cache LD_BIND_NOW=1 %t $plugin throw; \
// RUN:   for form in backtrace array ucontext cursor wild; do \
// RUN:     at_most 3072 UNCOIL_CACHE=$cache %t $plugin $form; \
// RUN:   done; \
// RUN: done; done
//
// Without a header, the first walk also has to find and index the tables.
// REQUIRES: static-libs
// RUN: %cxx -O2 -fnon-call-exceptions %include %s %static_link -static -Wl,--no-eh-frame-hdr \
// RUN:   -o %t.static 2> %t.warnings
// RUN: at_most $libgcc %t.static - throw && at_most 3072 %t.static - backtrace

#include <stdio.h>
#include <uncoil.h>
#include <unwind.h>

#include "Inputs/fiber.h"
#include "Inputs/other-code.h"

// The program must run on libgcc too.
#pragma weak uncoil_backtrace
#pragma weak uncoil_backtrace_from
#pragma weak uncoil_cursor_init_signal
#pragma weak uncoil_cursor_step
#pragma weak uncoil_cursor_cfa

constexpr char kPaint = 0x5a;
static const Stack stack(1 << 16);
static char form;
static char *handler_sp;

static void report() {
  char *deepest = stack.low;
  while (*deepest == kPaint)
    deepest++;
  printf("%td\n", handler_sp - deepest);
  fflush(stdout);
  _exit(0);
}

static int frames;

static _Unwind_Reason_Code count_frame(_Unwind_Context *, void *) {
  frames++;
  return _URC_NO_REASON;
}

static void on_fault(int, siginfo_t *, void *context) {
  static void *addresses[32];
  static uncoil_cursor cursor;
  asm volatile("mov %%rsp, %0" : "=m"(handler_sp));
  switch (form) {
  case 't':
    throw 1;
  case 'b':
    _Unwind_Backtrace(count_frame, nullptr);
    break;
  case 'a':
    frames = uncoil_backtrace(addresses, 32);
    break;
  case 'c':
    uncoil_cursor_init_signal(&cursor, context);
    for (frames = 1; uncoil_cursor_cfa(&cursor) != 0 && uncoil_cursor_step(&cursor) == UNCOIL_OK;)
      frames++;
    break;
  default:
    frames = uncoil_backtrace_from(context, addresses, 32);
  }
  REQUIRE(frames >= 7);
  report();
}

static int *volatile nowhere;

static void fault() {
  if (form == 'w')
    reinterpret_cast<void (*)()>(nowhere)();
  *nowhere = 0;
}

int main(int, char **argv) {
  plugin = strcmp(argv[1], "-") != 0 ? new Plugin(argv[1]) : nullptr;
  generated = new Generated;
  generated->define();
  form = argv[2][0];
  memset(stack.low, kPaint, stack.size);
  stack.handle(SIGSEGV, on_fault);
  try {
    plugin != nullptr ? REQUIRE(catch_through_other_code(fault)) : generated->call(fault);
  } catch (int) {
  }
  report();
}
