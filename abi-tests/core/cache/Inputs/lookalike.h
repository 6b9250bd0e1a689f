/* The layout of the function in lookalike.S, and a way to throw through it. */
#pragma once

#define PAD_SPACING 32 /* Landing pad N is this far from the start, times N. */
#define CODE_SIZE 128

#ifdef __cplusplus
#include <unwind.h>

#include <cstdio>

/* Calls `leaf`. Its landing pads store their number in `pad`, and call `resume`. */
using Lookalike = void(void (*leaf)(), int *pad, void (*resume)(_Unwind_Exception *));

inline void throw_int() {
  throw 42;
}

/* Prints the landing pad that each of three throws enters, or 0 for none. */
inline void print_pads(Lookalike *function) {
  for (int i = 0; i < 3; i++) {
    int pad = 0;
    try {
      function(throw_int, &pad, _Unwind_Resume);
    } catch (int) {
      std::printf("pad%d%c", pad, i < 2 ? ' ' : '\n');
    }
  }
}
#endif
