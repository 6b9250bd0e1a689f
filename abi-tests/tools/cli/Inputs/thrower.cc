// Throws through a destructor.
#include "noisy.h"

__attribute__((noinline)) void fail() {
  throw 1;
}

__attribute__((noinline)) void pass_through() {
  Noisy noisy{"noisy"};
  fail();
}

int main() {
  try {
    pass_through();
  } catch (int) {
    puts("caught");
  }
}
