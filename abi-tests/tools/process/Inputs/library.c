/* A library with an exported function and a local one. VERSION makes different builds of it. */
#include "park.h"

#ifndef VERSION
#define VERSION 1
#endif

const int library_version = VERSION;

static FRAME void library_local(void (*callback)(void)) {
  volatile char frame[VERSION * 16];
  frame[0] = 0;
  callback();
  frame[1] = frame[0];
}

void library_entry(void (*callback)(void)) {
  library_local(callback);
  NO_TAIL_CALL;
}
