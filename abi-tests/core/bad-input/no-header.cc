// A program with no .eh_frame_hdr at all still throws: its records are found by a search of its
// read-only segments, which must not fall for data that begins as a CIE does.
// RUN: %cxx -O1 -Wl,--no-eh-frame-hdr %s -o %t
// RUN: readelf -lW %t | not grep GNU_EH_FRAME
// RUN: %preloaded %t | FileCheck %s
// RUN: %cxx -O1 -Wl,--no-eh-frame-hdr,-z,noseparate-code -no-pie %s %link -o %t
// RUN: %unwound %t | FileCheck %s
// CHECK: caught 7
#include <cstdio>

// More FDEs than the program has, which parse but describe nothing of its code; then a CIE whose
// length leads out of the segment.
__asm__(R"(
  .section .rodata
  .balign 8
0:.long 16, 0
  .byte 1, 'z', 'R', 0, 1, 0x78, 16, 1, 0x1b, 0, 0, 0
  .rept 100
  .long 16, . - 0b, 0x40000000, 16, 0
  .endr
  .long 0
  .long 0x7ffffff0, 0
  .byte 1, 'z', 'R', 0
  .text
)");

int main() {
  try {
    throw 7;
  } catch (int value) {
    std::printf("caught %d\n", value);
  }
}
