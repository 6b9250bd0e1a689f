// Built twice, with different frames at the same addresses.
#include "noisy.h"

#ifndef PADDING
#define PADDING 200
#endif

extern "C" void call_through(void (*function)()) {
  volatile char padding[PADDING];
  padding[0] = 0;
  Noisy noisy{"plugin"};
  function();
  padding[1] = padding[0];
}
