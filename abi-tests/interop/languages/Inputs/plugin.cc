#include "noisy.h"

extern "C" void plugin_throw(int value) {
  Noisy local{"plugin thrower"};
  throw value;
}

extern "C" void plugin_call(void (*callback)()) {
  Noisy local{"plugin caller"};
  callback();
}

extern "C" void plugin_catch(void (*callback)()) {
  try {
    callback();
  } catch (int value) {
    printf("the plugin caught %d\n", value);
  }
}
