// A frame in each language. Each calls `next`, and says its cleanup as it is left.
#ifndef CONFORMANCE_LANGUAGE_FRAMES_H
#define CONFORMANCE_LANGUAGE_FRAMES_H

#include "../../harness/harness.h"

extern "C" {
void c_frame(void (*next)());
void rust_frame(void (*next)());
void rust_throw();
void rust_catch(void (*next)());
}

inline void cxx_frame(void (*next)()) {
  struct Guard {
    ~Guard() {
      say("C++ destructor");
    }
  } guard;
  next();
}

inline void cxx_throw() {
  throw 42;
}

inline void cxx_catch(void (*next)()) {
  try {
    next();
  } catch (int number) {
    say("C++ caught %d", number);
  } catch (...) {
    say("C++ caught something foreign");
  }
}

#endif
