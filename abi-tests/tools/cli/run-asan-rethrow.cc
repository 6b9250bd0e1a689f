// AddressSanitizer wraps _Unwind_RaiseException, to forget the red zones of the frames that a throw
// leaves. A preloaded uncoil comes ahead of that wrapper, and must not leave stale red zones.
//
// REQUIRES: asan
// RUN: %cxx -O1 -DPLAIN -c %s -o %t.o && %cxx -O1 -fsanitize=address -fno-exceptions -c %s -o %t.asan.o
// RUN: %cxx -fsanitize=address %t.o %t.asan.o -o %t
// RUN: export ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=0
// RUN: %fixed_addresses %t
// RUN: %unwound %fixed_addresses %uncoil run --strict %t
// RUN: %unwound %fixed_addresses %uncoil run --strict --replace-libgcc %t

#include <sanitizer/asan_interface.h>

#include <exception>

void with_red_zones();
void rethrow(char *array);

#ifdef PLAIN
static char *red_zone;

void rethrow(char *array) {
  red_zone = array - 1;
  if (__asan_address_is_poisoned(red_zone))
    std::rethrow_exception(std::make_exception_ptr(1));
}

int main() {
  try {
    with_red_zones();
  } catch (int) {
    return __asan_address_is_poisoned(red_zone);
  }
  return 2;
}
#else
void with_red_zones() {
  char array[64];
  rethrow(array);
}
#endif
