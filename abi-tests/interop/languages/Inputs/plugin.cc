#include <exception>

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

namespace {
struct OwnError : std::exception {
  const char *what() const noexcept override {
    return "the plugin's own type";
  }
};
} // namespace

extern "C" void plugin_throw_own_type(int) {
  throw OwnError();
}
