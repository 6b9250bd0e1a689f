// A program or library whose start file registers its own .eh_frame: the section is not read until
// a throw needs it, whether or not the file has a search table.
// RUN: %cc -O1 -fPIC -c %S/Inputs/start-file.c -o %t.o
// RUN: for header in eh-frame-hdr no-eh-frame-hdr; do \
// RUN:   %cxx -O1 -Wl,--$header %t.o %s -o %t && %preloaded %t | FileCheck %s && \
// RUN:   %cxx -O1 -Wl,--$header -fPIC -shared %t.o %s -o %t.so && %cxx %t.so -o %t && \
// RUN:   %preloaded %t | FileCheck %s || exit; done
// CHECK: caught 20
#include <cstdio>

int main() {
  int caught = 0;
  for (int i = 0; i < 20; i++) {
    try {
      throw 1;
    } catch (int) {
      caught++;
    }
  }
  std::printf("caught %d\n", caught);
}
