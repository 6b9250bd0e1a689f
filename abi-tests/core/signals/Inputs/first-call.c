/* The process's first malloc comes before any constructor, and in a static program before libc
   has listed the program as a module. It makes the first calls of the unwinder: a backtrace, and
   a forced unwind through a cleanup. With IN_HANDLER, a signal handler there makes them. */
#include <link.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <uncoil.h>
#include <unwind.h>

#include "require.h"

#ifndef IN_HANDLER
#define IN_HANDLER 0
#endif

extern char _start[];
static volatile bool in_malloc, constructors_ran, was_early;
static volatile int cleanups, reached_start;
static jmp_buf after_unwind;

static void count_cleanup(const int *unused) {
  (void)unused;
  cleanups++;
}

static _Unwind_Reason_Code stop(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                struct _Unwind_Exception *exception,
                                struct _Unwind_Context *context, void *cleanups_before) {
  (void)version, (void)class, (void)exception, (void)context;
  if (cleanups != (intptr_t)cleanups_before || (actions & _UA_END_OF_STACK) != 0)
    longjmp(after_unwind, 1);
  return _URC_NO_REASON;
}

__attribute__((noinline)) static void unwind_through_cleanup(void) {
  static struct _Unwind_Exception exception;
  __attribute__((cleanup(count_cleanup), unused)) const int local = 0;
  _Unwind_ForcedUnwind(&exception, stop, (void *)(intptr_t)cleanups);
}

static void use_unwinder(int unused) {
  (void)unused;
  void *addresses[32];
  const int count = uncoil_backtrace(addresses, 32);
  REQUIRE(count >= 3);
  /* In a dynamic program, the loader's own entry point runs what comes before main. */
  reached_start += (uintptr_t)addresses[count - 1] - (uintptr_t)_start < 64 ||
                   (uintptr_t)addresses[count - 1] - _r_debug.r_ldbase < 1 << 20;
  if (setjmp(after_unwind) == 0)
    unwind_through_cleanup();
}

void *malloc(size_t size) {
  static _Alignas(16) char arena[1 << 20];
  static size_t used;
  REQUIRE(!in_malloc);
  if (used == 0) {
    in_malloc = true;
    was_early = !constructors_ran;
    signal(SIGUSR1, use_unwinder);
    IN_HANDLER ? (void)raise(SIGUSR1) : use_unwinder(0);
    in_malloc = false;
  }
  void *block = arena + used;
  used += (size | 15) + 1;
  return used <= sizeof arena ? block : NULL;
}

void *calloc(size_t count, size_t size) {
  return malloc(count * size);
}

void *realloc(void *block, size_t size) {
  return block == NULL ? malloc(size) : memmove(malloc(size), block, size);
}

void free(void *block) {
  (void)block;
}

static void allocate(void) {
  free(malloc(1));
}
__attribute__((section(".preinit_array"), used)) static void (*const earliest)(void) = allocate;

__attribute__((constructor(101))) static void first_constructor(void) {
  constructors_ran = true;
}

int main(void) {
  printf("early %d, reached the start %d, cleanups %d\n", was_early, reached_start, cleanups);
  use_unwinder(0); /* Nothing that was missing then may be remembered as missing. */
  printf("later, reached the start %d, cleanups %d\n", reached_start, cleanups);
}
